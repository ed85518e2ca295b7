package hook

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"blaiseboard/internal/local/process"
)

// visitTime bounds one connection, at both of its ends.
const visitTime = 5 * time.Second

// stand is the hook's end of its socket.
type stand struct {
	folder   Folder
	listener *net.UnixListener
	offer    atomic.Pointer[Offer]
	// visits brings the answers, one at a time.
	visits chan visit
}

// visit is an answer whose sender waits for the outcome.
type visit struct {
	answer
	peer int
	conn net.Conn
}

func (v visit) reply(o outcome) error {
	defer v.conn.Close()
	return json.NewEncoder(v.conn).Encode(o)
}

func stamped(offer Offer) *Offer {
	self, _ := process.Find(os.Getpid())
	offer.Version, offer.HookStart = version, self.Start
	offer.ID = strconv.Itoa(os.Getpid()) + "-" + strings.ToLower(rand.Text()[:12])
	return &offer
}

func (f Folder) open(offer Offer) (*stand, error) {
	if err := f.prepare(); err != nil {
		return nil, err
	}
	f.note(offer.Agent, runMark)
	s := &stand{folder: f, visits: make(chan visit)}
	s.offer.Store(stamped(offer))
	err := f.reach(s.current().ID, func(address string) (err error) {
		s.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: address})
		return err
	})
	if err != nil {
		return nil, err
	}
	s.listener.SetUnlinkOnClose(false)
	go s.serve()
	return s, nil
}

func (s *stand) current() *Offer { return s.offer.Load() }

func (s *stand) path() string { return s.folder.socket(s.current().ID) }

// show puts a new offer in the place of the last, under a new id.
func (s *stand) show(offer Offer) error {
	old := s.path()
	s.offer.Store(stamped(offer))
	return os.Rename(old, s.path())
}

// isReachable is false once the stand is closed, or disconnect has removed the folder.
func (s *stand) isReachable() bool {
	_, err := os.Lstat(s.path())
	return err == nil
}

func (s *stand) close() {
	_ = os.Remove(s.path())
	_ = s.listener.Close()
}

func (s *stand) serve() {
	for {
		conn, err := s.listener.AcceptUnix()
		if err != nil {
			s.close()
			return
		}
		go s.greet(conn)
	}
}

func (s *stand) greet(conn *net.UnixConn) {
	_ = conn.SetDeadline(time.Now().Add(visitTime))
	peer, err := process.Peer(conn)
	v := visit{peer: peer, conn: conn}
	if err != nil || encodeAsIs(conn, s.current()) != nil || json.NewDecoder(io.LimitReader(conn, largestCall)).Decode(&v.answer) != nil {
		_ = conn.Close()
		return
	}
	s.visits <- v
}

// encodeAsIs keeps the bytes of a call's input, which rules match and a person reads.
func encodeAsIs(w io.Writer, offer *Offer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(offer)
}
