package host

import (
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// outputGrace is how long a pipe may stay open after its command exits, before it counts as a leftover process's.
	outputGrace = 100 * time.Millisecond
	// largestPipe bounds what an exited command can have left unread.
	largestPipe = 1 << 20
	// discardScript leaves a reader of descriptor 3 that is nobody's child, and ends with the last writer.
	discardScript = `cat <&3 >/dev/null &`
)

// outputs copies what a command writes until it exits.
type outputs struct {
	pipes []*pipe
	err   error
}

type pipe struct {
	from, end *os.File
	to        io.Writer
	copied    chan struct{}
	// held is set where something still has the other end.
	held bool
}

func (o *outputs) to(w io.Writer) io.Writer {
	if _, direct := w.(*os.File); direct || w == nil {
		return w
	}
	from, end, err := os.Pipe()
	if err != nil {
		o.err = err
		return nil
	}
	p := &pipe{from: from, end: end, to: w, copied: make(chan struct{})}
	o.pipes = append(o.pipes, p)
	go func() {
		defer close(p.copied)
		_, err := io.Copy(w, from)
		p.held = err != nil
	}()
	return end
}

func (o *outputs) closeWriteEnds() {
	for _, p := range o.pipes {
		_ = p.end.Close()
	}
}

// finish returns once all that the exited command wrote is copied, whatever its leftover processes do.
func (o *outputs) finish() {
	for _, p := range o.pipes {
		_ = p.from.SetReadDeadline(time.Now().Add(outputGrace))
	}
	for _, p := range o.pipes {
		<-p.copied
		if p.held {
			p.copyBuffered()
		}
	}
}

func (p *pipe) copyBuffered() {
	raw, err := p.from.SyscallConn()
	if err != nil {
		return
	}
	buffer := make([]byte, largestPipe)
	_ = raw.Control(func(fd uintptr) {
		if n, _ := unix.Read(int(fd), buffer); n > 0 {
			_, _ = p.to.Write(buffer[:n])
		}
	})
}

// handOver gives each pipe that is still held a reader of its own. So a server that a hook
// left running never meets a closed pipe, even after the runner exits, and costs the runner nothing.
func (o *outputs) handOver() {
	for _, p := range o.pipes {
		if p.held {
			reader := detached(discardScript)
			reader.Dir, reader.ExtraFiles = "/", []*os.File{p.from}
			_ = reader.Run() // With no room for a process, the pipe closes.
		}
	}
}

func (o *outputs) close() {
	for _, p := range o.pipes {
		_ = p.from.Close()
	}
}
