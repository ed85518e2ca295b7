package main

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/runner/config"
	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/docker"
	"blaiseboard/internal/runner/plug/host"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func notices(s rt.Session) string { return strings.Join(s.Texts(model.RunnerNotice), "\n") }

func TestAContainerThatIsStoppedOrRemovedFromOutsideIsNoticed(t *testing.T) {
	p, _ := userProject(t, "", "", "\n  - {use: blaise:shell, with: {start: echo start >>hooks, resume: echo resume >>hooks}}")
	s := contained(t, p.Listen())
	s.Say("The word is heron.", model.Finished)
	testkit.Contains(t, s.Do(http.MethodGet, s.Path+"/ending", nil).Get("removes").Raw, "the container blaise-"+s.ID, "the agent's own logs")
	for i, command := range []string{"kill", "restart", "pause"} {
		rt.Docker(t, command, "blaise-"+s.ID)
		s.Say("hello", model.Finished)
		testkit.Equal(t, strings.Count(notices(s), "stopped from outside"), i+1)
		testkit.Equal(t, p.Read("hooks"), "start\n"+strings.Repeat("resume\n", i+1))
	}
	pauseNow(s)
	rt.Docker(t, "container", "prune", "--force", "--filter", "label=blaise.session="+s.ID)
	testkit.Contains(t, s.Say("hello", model.Failed).Reason, "the environment was lost")
	s.Say("What did I ask before?", model.Finished)
	testkit.Contains(t, s.Last(model.AgentMessage), "heron")
	testkit.Equal(t, strings.Count(p.Read("hooks"), "start"), 2)
}

func TestAReturnToAnOlderSnapshotIsAnnounced(t *testing.T) {
	p, _ := userProject(t, "", ", pause: commit", "")
	s := contained(t, p.Listen())
	for _, word := range []string{"older", "newer"} {
		s.Say("hello", model.Finished)
		testkit.Equal(t, notices(s), "")
		inside(t, s, "echo "+word+" >/notes")
		if word == "newer" {
			rt.Docker(t, "rm", "--force", "blaise-"+s.ID)
		}
		pauseNow(s)
	}
	testkit.Contains(t, s.Say("hello", model.Finished).Environment.Losses[0], "since its last snapshot was lost")
	testkit.Equal(t, strings.Count(notices(s), "was lost"), 1)
	testkit.Equal(t, inside(t, s, "cat /notes"), "older")
}

func TestASessionOfTheLastReleaseResumesInItsContainer(t *testing.T) {
	// What that release stored for the plug. Never edit it.
	const inputs, state = `{"image":"any","volume":".","workdir":"","pause":"stop"}`, `{"volume":"/tmp","workdir":"/workspace"}`
	image, session := rt.Image(t, ""), ids.New("sesn")
	t.Parallel()
	rt.Docker(t, "create", "--init", "--name", "blaise-"+session, "--workdir", "/workspace", image, "sh", "-c", "while :; do sleep 3600; done")
	t.Cleanup(func() { _ = exec.Command("docker", "rm", "--force", "blaise-"+session).Run() })
	step, err := config.Builder(docker.Client{Host: host.Machine{Env: os.Environ()}})(plug.Spec{Use: "blaise:docker", With: []byte(inputs)})
	testkit.Must(t, err)
	call := plug.Call{Step: lifecycle.Step{Hook: lifecycle.Resume}, Session: session, Effect: plug.Effect{Dir: "/workspace", State: []byte(state)}}
	call.Effect, err = step.Run(t.Context(), call)
	testkit.Must(t, err)
	out, err := plug.Place{}.Behind(step, session, call.Effect).Output(t.Context(), plug.Command{Args: []string{"sh", "-c", "id -u; pwd"}})
	testkit.Must(t, err)
	testkit.Equal(t, out, "0\n/workspace")
}
