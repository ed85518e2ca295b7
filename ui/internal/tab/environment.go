package tab

import "blaiseboard/model"

// EnvironmentNews says how a runner's environment stands, or is "" where that is as expected: not started, active, or cleanly ended.
func EnvironmentNews(r *model.Row) string {
	switch environment := r.Environment; {
	case environment.Ending:
		return "ending: its hooks have not all run"
	case environment.Failures() != "":
		return "not torn down: a teardown failed"
	case environment.LeftBehind() != "":
		return "ended, with something left behind"
	case r.Holdup != nil && r.Holdup.Hook != "":
		return "busy " + r.Holdup.Cause
	case environment.State == model.EnvironmentPaused:
		return "paused: the next message resumes it"
	case environment.State == model.EnvironmentLost:
		return "lost: the next message starts a new one"
	}
	return ""
}
