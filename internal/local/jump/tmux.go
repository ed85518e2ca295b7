package jump

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"blaiseboard/internal/text/shellparse"
)

// server is a tmux server, by the path of its socket.
type server string

// pane is one place of a pane. A window that several sessions share has one in each.
type pane struct {
	process int
	// session, window and id are tmux's own ids, which no name can be taken for.
	session, window, id string
	// label is how a person knows it, such as work:2.1.
	label string
}

// ownServer is the one that this program runs in, or "".
func ownServer() server {
	socket, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	return server(socket)
}

// servers lists our own, and then those in the folder where tmux keeps this user's sockets.
func servers() (found []server) {
	if own := ownServer(); own != "" {
		found = append(found, own)
	}
	folder := filepath.Join(cmp.Or(os.Getenv("TMUX_TMPDIR"), "/tmp"), "tmux-"+strconv.Itoa(os.Getuid()))
	entries, _ := os.ReadDir(folder) // With no folder, there are none.
	for _, entry := range entries {
		if entry.Type() == os.ModeSocket {
			found = append(found, server(filepath.Join(folder, entry.Name())))
		}
	}
	return found
}

func (s server) run(ctx context.Context, args ...string) (string, error) {
	return output(ctx, "tmux", append([]string{"-u", "-S", string(s)}, args...)...)
}

// panes gives none for a socket whose server has ended.
func (s server) panes(ctx context.Context) (panes []pane) {
	const fieldCount = 5
	listing, _ := s.run(ctx, "list-panes", "-a", "-F", "#{pane_pid} #{session_id} #{window_id} #{pane_id} #S:#I.#P")
	for line := range strings.SplitSeq(listing, "\n") {
		fields := strings.SplitN(line, " ", fieldCount)
		pid, err := strconv.Atoi(fields[0])
		if err == nil && len(fields) == fieldCount {
			panes = append(panes, pane{process: pid, session: fields[1], window: fields[2], id: fields[3], label: fields[4]})
		}
	}
	return panes
}

// show selects a pane, given all of its places. It prefers the place in our own session.
func (s server) show(ctx context.Context, places []pane) (arrived bool, where string, err error) {
	ownSession := ""
	if s == ownServer() {
		ownSession, _ = s.run(ctx, "display-message", "-p", "#{session_id}") // Without it, the client is switched.
	}
	p := places[max(0, slices.IndexFunc(places, func(p pane) bool { return p.session == ownSession }))]
	if _, err := s.run(ctx, "select-window", "-t", p.session+":"+p.window, ";", "select-pane", "-t", p.id); err != nil {
		return false, "", err
	}
	switch {
	case s != ownServer():
		attach := shellparse.Join("tmux", "-S", string(s), "attach", "-t", p.id)
		return false, fmt.Sprintf("It is the pane %s of a tmux that the board is not in, and is now selected there. To attach: %s", p.label, attach), nil
	case p.session != ownSession:
		_, err = s.run(ctx, "switch-client", "-t", p.session)
	}
	return err == nil, "", err
}
