package logfile_test

import (
	"fmt"
	"strconv"
	"strings"
)

// writtenLog builds an example of a log, with a record each second.
type writtenLog struct {
	lines  []string
	second int
	// session, tag and last are for Claude Code: tag starts each id, and last is the uuid of the record before.
	session, tag, last string
	// fields go into every record.
	fields string
}

func (l *writtenLog) String() string { return strings.Join(l.lines, "\n") + "\n" }

func (l *writtenLog) stamp() string {
	l.second++
	return fmt.Sprintf(`"timestamp":"2026-11-02T09:%02d:%02dZ"`, l.second/60, l.second%60)
}

func (l *writtenLog) at(second int) *writtenLog {
	l.second = second
	return l
}

func transcript(session string) *writtenLog {
	return &writtenLog{session: session, tag: session, last: "null"}
}

func subAgent(session, agent string) *writtenLog {
	return &writtenLog{session: session, tag: agent, last: "null", fields: `"isSidechain":true,"agentId":"` + agent + `",`}
}

func (l *writtenLog) record(kind, fields string) *writtenLog {
	uuid := fmt.Sprintf(`"%s-%d"`, l.tag, len(l.lines)+1)
	l.lines = append(l.lines, fmt.Sprintf(`{"parentUuid":%s,%s"type":%q,"uuid":%s,"sessionId":%q,%s,%s}`, l.last, l.fields, kind, uuid, l.session, l.stamp(), fields))
	l.last = uuid
	return l
}

func (l *writtenLog) asks(text string) *writtenLog {
	return l.record("user", `"message":{"content":`+strconv.Quote(text)+`}`)
}

// replies costs 10 tokens in and 1 out.
func (l *writtenLog) replies(block, stop string) *writtenLog {
	return l.record("assistant", fmt.Sprintf(`"message":{"id":"%s-m%d","model":"m1","content":[%s],"stop_reason":%s,"usage":{"input_tokens":10,"output_tokens":1}}`, l.tag, len(l.lines), block, stop))
}

func (l *writtenLog) says(text string) *writtenLog {
	return l.replies(`{"type":"text","text":"`+text+`"}`, `"end_turn"`)
}

func (l *writtenLog) uses(id, tool, input string) *writtenLog {
	return l.replies(`{"type":"tool_use","id":"`+id+`","name":"`+tool+`","input":`+input+`}`, `"tool_use"`)
}

func (l *writtenLog) gets(id string, failed bool, more string) *writtenLog {
	return l.record("user", fmt.Sprintf(`"message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":"out","is_error":%v}]}%s`, id, failed, more))
}

func (l *writtenLog) runs(command string) *writtenLog {
	return l.uses(command, "Bash", `{"command":"`+command+`"}`).gets(command, false, "")
}

// copyAs starts another session with these records, each changed by pairs of old and new texts.
func (l *writtenLog) copyAs(session string, changes ...string) *writtenLog {
	fork := &writtenLog{session: session, tag: session, last: l.last, second: l.second + 60}
	for _, line := range l.lines {
		line = strings.Replace(line, `"sessionId":"`+l.session+`"`, `"sessionId":"`+session+`"`, 1)
		fork.lines = append(fork.lines, strings.NewReplacer(changes...).Replace(line))
	}
	return fork
}

// rolloutOf starts one of Codex's, at a second.
func rolloutOf(second int, id, more string) *writtenLog {
	return (&writtenLog{second: second}).line("session_meta", `"id":"`+id+`"`+more)
}

func (l *writtenLog) line(kind, payload string) *writtenLog {
	l.lines = append(l.lines, fmt.Sprintf(`{%s,"ordinal":%d,"type":%q,"payload":{%s}}`, l.stamp(), len(l.lines), kind, payload))
	return l
}

func (l *writtenLog) event(kind, more string) *writtenLog {
	return l.line("event_msg", `"type":"`+kind+`"`+more)
}

func (l *writtenLog) begins(turn string) *writtenLog {
	return l.event("task_started", `,"turn_id":"`+turn+`"`).event("user_message", `,"message":"Do `+turn+`"`)
}

func (l *writtenLog) ends(text string) *writtenLog {
	return l.event("agent_message", `,"message":"`+text+`"`).event("task_complete", `,"last_agent_message":"`+text+`"`)
}

func (l *writtenLog) calls(id, tool, arguments string) *writtenLog {
	return l.line("response_item", fmt.Sprintf(`"type":"function_call","call_id":%q,"name":%q,"arguments":%q`, id, tool, arguments))
}

func (l *writtenLog) hears(id string, texts ...string) *writtenLog {
	output := strconv.Quote(texts[0])
	if strings.HasPrefix(texts[0], "Script") {
		output = `[{"text":` + output
		for _, text := range texts[1:] {
			output += `},{"text":` + strconv.Quote(text)
		}
		output += "}]"
	}
	return l.line("response_item", `"type":"function_call_output","call_id":"`+id+`","output":`+output)
}

func (l *writtenLog) execs(command, output string) *writtenLog {
	return l.calls(command, "exec_command", `{"cmd":"`+command+`"}`).hears(command, output)
}

func (l *writtenLog) script(id, text string) *writtenLog {
	return l.line("response_item", fmt.Sprintf(`"type":"custom_tool_call","call_id":%q,"name":"exec","input":%q`, id, text))
}

func (l *writtenLog) completed(item string) *writtenLog {
	return l.event("item_completed", `,"item":{`+item+`}`)
}

// counts gives a running total of so many replies, of which the last cost 10 tokens in and 1 out.
func (l *writtenLog) counts(replies int) *writtenLog {
	return l.event("token_count", fmt.Sprintf(`,"info":{"total_token_usage":{"input_tokens":%d,"output_tokens":%d},"last_token_usage":{"input_tokens":10,"output_tokens":1}}`, 10*replies, replies))
}

// copies appends another's lines, as a fork does.
func (l *writtenLog) copies(parent *writtenLog) *writtenLog {
	for _, line := range parent.lines {
		_, rest, _ := strings.Cut(line, `,"type"`)
		l.lines = append(l.lines, fmt.Sprintf(`{%s,"ordinal":%d,"type"%s`, l.stamp(), len(l.lines), rest))
	}
	return l
}

const (
	exit0      = "Chunk ID: 1\nProcess exited with code 0\nOutput:\n"
	scriptDone = "Script completed\nOutput:\n"
)
