package model

import (
	"strings"
	"time"
)

// requestLimit bounds how much of the last message a session remembers.
const requestLimit = 2000

func (s *Session) reduce(e Event) {
	switch e.Type {
	case UserMessage, UserOutcome:
		s.takeMessage(e)
	case UserInterrupt:
		s.interrupt(e)
	case UserConfirmation, UserCustomResult, UserToolResult:
		s.calls.answer(e, &s.keys)
		s.nudgedAt = e.At
	case AgentToolResult, AgentMCPResult:
		s.calls.answer(e, &s.keys)
	case AgentToolUse, AgentMCPUse, AgentCustomUse:
		s.calls.open(e, &s.keys)
		s.problems.wentOn()
	case AgentMessage:
		s.problems.wentOn()
	case SessionRunning:
		s.run(e)
	case SessionRescheduled:
		s.setStatus(StatusRescheduling, e.At)
	case SessionIdle:
		s.idle(e)
	case SessionTerminated, SessionDeleted:
		s.deleted = s.deleted || e.Type == SessionDeleted
		s.setStatus(StatusTerminated, e.At)
	case ThreadRunning, ThreadIdle, ThreadTerminated:
		s.reduceThread(e)
	case SessionError:
		s.problems.add(e.Problem())
	case SessionUsage:
		if cost := readMoney(e.get("usage.list_cost")); cost.Known {
			s.cost = cost
		}
		s.takeCap(e)
	case SessionUpdated:
		if title := e.get("title").Str; title != "" {
			s.title, s.titleAt = title, e.At
		}
		if s.takeCap(e) {
			s.capChanged, s.nudgedAt = true, e.At
		}
	case RunnerEnvironment:
		s.env, s.envAt = readEnvironment(e.get("environment")), e.At
	case Unreadable:
		s.unreadable++
	}
}

func (s *Session) takeMessage(e Event) {
	text := e.Text()
	if e.Type == UserOutcome {
		text = e.Field("description")
	}
	s.request = clip(text, requestLimit)
	s.interrupted = false
	// The running status comes before the message that caused it.
	s.messaged = s.status == StatusIdle || s.status == ""
	s.nudgedAt = e.At
}

// clip copies, so that a short summary does not keep a long text alive.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return strings.Clone(s)
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

func (s *Session) takeCap(e Event) bool {
	limit := readCap(e.get("budget"))
	if limit.Known {
		s.cap, s.capAt = limit, e.At
	}
	return limit.Known
}

func (s *Session) setStatus(status SessionStatus, at time.Time) {
	if s.status == StatusTerminated {
		return
	}
	if s.status != status || status == StatusIdle {
		s.statusAt = at
	}
	s.status, s.stop, s.messaged = status, "", false
}

func (s *Session) run(e Event) {
	s.setStatus(StatusRunning, e.At)
	s.interrupted = s.interrupted && !s.interruptOver
	s.problems.turnStarted()
}

func (s *Session) idle(e Event) {
	if s.status == StatusTerminated {
		return
	}
	s.setStatus(StatusIdle, e.At)
	s.stop, s.named = e.Stop()
	if s.stop != StopRequiresAction {
		s.named = nil
		s.problems.turnEnded()
		s.calls.dropUnasked()
	}
	s.calls.await(s.named, "", e.At, &s.keys)
	clear(s.threads)
	s.interruptOver = true
	s.capAtStop, s.capChanged = s.cap, false
	s.refusal = ""
	if s.stop == StopRefusal {
		s.refusal = clip(strings.TrimSpace(e.Field("stop_details.explanation")), requestLimit)
	}
}

func (s *Session) interrupt(e Event) {
	if e.Thread != "" {
		// One thread stops. The rest of the session may well go on to finish.
		if s.calls.void(e.Thread, &s.keys) {
			s.interrupted, s.interruptOver = true, true
		}
		return
	}
	voided := s.calls.void("", &s.keys)
	midTurn := s.status == StatusRunning || s.status == StatusRescheduling ||
		s.status == StatusIdle && (s.stop == StopRequiresAction || len(s.threads) > 0 || s.messaged)
	if voided || midTurn {
		s.interrupted, s.interruptOver = true, false
		s.messaged, s.nudgedAt = false, e.At
	}
}

func (s *Session) reduceThread(e Event) {
	if e.Thread == "" {
		return
	}
	if e.Type == ThreadRunning {
		if s.threads == nil {
			s.threads = map[string]time.Time{}
		}
		s.threads[e.Thread] = e.At
		return
	}
	delete(s.threads, e.Thread)
	if e.Type == ThreadTerminated {
		s.calls.void(e.Thread, &s.keys)
		return
	}
	reason, ids := e.Stop()
	if reason != StopRequiresAction {
		ids = nil
	}
	s.calls.await(ids, e.Thread, e.At, &s.keys)
}
