package e2e

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"blaiseboard/internal/testkit"
)

var agentLogsMB = flag.Int("agent-logs-mb", 1000, "how many megabytes BenchmarkAgentLogs reads")

// BenchmarkAgentLogs explains a directory of written logs, half Claude Code's and half Codex's.
func BenchmarkAgentLogs(b *testing.B) {
	const selectCalls = `(.message.content | arrays | .[] | select(.type == "tool_use")), (.payload | select(.type == "function_call"))`
	o, dir := newOperator(b), b.TempDir()
	paths, calls := writeAgentLogs(b, dir, *agentLogsMB)
	measure := func(name string, command func() *exec.Cmd, eachCall string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				output, err := os.Create(filepath.Join(b.TempDir(), "output"))
				testkit.Must(b, err)
				cmd := command()
				cmd.Stdout = output
				testkit.Must(b, cmd.Run())

				b.StopTimer()
				state := cmd.ProcessState
				b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), "cpu-s")
				// Linux counts in the peak of the process that started it, so this is an upper bound.
				b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "MB")
				testkit.Must(b, output.Close())
				testkit.Equal(b, strings.Count(testkit.Read(b, output.Name()), eachCall), calls)
				b.StartTimer()
			}
		})
	}
	measure("ours", func() *exec.Cmd { return o.ours("explain", "--json", dir) }, `"tool":"bash"`)
	measure("jq", func() *exec.Cmd { return o.direct("jq", append([]string{"-c", selectCalls}, paths...)...) }, "\n")
}

// The lines of one call, with the fields that real logs have. Their arguments are an id, a session, and an output.
const (
	transcriptHead = `{"parentUuid":"%[1]s-p","isSidechain":false,"userType":"external","entrypoint":"cli","cwd":"/home/dev/shop","sessionId":"%[2]s","version":"2.1.235","gitBranch":"main","timestamp":"2026-11-02T09:00:00.000Z",`
	transcriptUse  = `"stop_reason":"tool_use","usage":{"input_tokens":3,"cache_creation_input_tokens":787,"cache_read_input_tokens":22297,"output_tokens":95,"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":787,"ephemeral_5m_input_tokens":0}}}}` + "\n"
	transcriptCall = transcriptHead + `"uuid":"%[1]s-a","type":"assistant","message":{"model":"example","id":"msg_%[1]s","role":"assistant","content":[{"type":"text","text":"The total is read before the lock is taken, so I will run the tests again."}],` + transcriptUse +
		transcriptHead + `"uuid":"%[1]s-b","type":"assistant","message":{"model":"example","id":"msg_%[1]s","role":"assistant","content":[{"type":"tool_use","id":"toolu_%[1]s","name":"Bash","input":{"command":"go test -race ./cart","description":"Run the tests"}}],` + transcriptUse +
		transcriptHead + `"uuid":"%[1]s-c","type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_%[1]s","type":"tool_result","content":%[3]s,"is_error":false}]},"toolUseResult":{"stdout":%[3]s,"stderr":"","interrupted":false}}` + "\n"

	rolloutHead = `{"timestamp":"2026-11-02T09:00:00.000Z","type":`
	rolloutUse  = `{"input_tokens":22724,"cached_input_tokens":11008,"output_tokens":177,"reasoning_output_tokens":0,"total_tokens":22901}`
	rolloutCall = rolloutHead + `"event_msg","payload":{"type":"agent_message","message":"I will run the tests of %[2]s again.","phase":"commentary"}}` + "\n" +
		rolloutHead + `"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"I will run the tests of %[2]s again."}]}}` + "\n" +
		rolloutHead + `"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"go test -race ./cart\",\"workdir\":\"/home/dev/shop\"}","call_id":"call_%[1]s"}}` + "\n" +
		rolloutHead + `"response_item","payload":{"type":"function_call_output","call_id":"call_%[1]s","output":%[3]s}}` + "\n" +
		rolloutHead + `"event_msg","payload":{"type":"token_count","info":{"total_token_usage":` + rolloutUse + `,"last_token_usage":` + rolloutUse + `,"model_context_window":258400}}}` + "\n"
)

// writeAgentLogs writes sessions of a megabyte each. Most outputs are short, and a few are long.
func writeAgentLogs(b *testing.B, dir string, sessions int) (paths []string, calls int) {
	random := rand.New(rand.NewPCG(1, 1))
	var outputs [][]byte
	for _, lines := range []int{1, 1, 2, 4, 8, 15, 30, 60, 120, 300} {
		output, err := json.Marshal(strings.Repeat("\tif total := cart.Total(\"EUR\"); total != want { // check\n", lines))
		testkit.Must(b, err)
		outputs = append(outputs, output)
	}
	for n := range sessions {
		session := fmt.Sprintf("%08x-0000-4000-8000-000000000000", n)
		name, header, eachCall := session, "", transcriptCall
		if n%2 == 1 {
			name, header, eachCall = "rollout-"+session, rolloutHead+`"session_meta","payload":{"id":"`+session+`"}}`+"\n", rolloutCall
		}
		paths = append(paths, filepath.Join(dir, name+".jsonl"))
		file, err := os.Create(paths[n])
		testkit.Must(b, err)
		out := bufio.NewWriter(file)
		size, _ := out.WriteString(header)
		for size < 1e6 {
			written, _ := fmt.Fprintf(out, eachCall, fmt.Sprintf("%024x", random.Uint64()), session, outputs[random.IntN(len(outputs))])
			size += written
			calls++
		}
		testkit.Must(b, out.Flush())
		testkit.Must(b, file.Close())
	}
	return paths, calls
}
