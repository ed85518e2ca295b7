package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"blaiseboard/internal/protocol/wire"
)

var errCrowded = &wire.Error{
	Status: http.StatusServiceUnavailable, Type: "overloaded_error", Details: wire.ErrorDetails{Code: wire.TooManyStreams},
	Message: "the runner keeps its streams for sessions at work, since it is near its limit on open files (ulimit -n)",
}

// room shares out the connections, so that readers never take those that work and requests need.
type room struct {
	// Zero is no limit.
	maxConnections, maxStreams int
	atWork                     func(session string) bool

	mu          sync.Mutex
	connections int
	seats       map[*seat]struct{}
}

// seat is one stream's place in the room.
type seat struct {
	session string
	// lastUsed is guarded by the room's lock.
	lastUsed time.Time
	evict    context.CancelFunc
}

func (r *room) countConnection(_ net.Conn, state http.ConnState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch state {
	case http.StateNew:
		r.connections++
	case http.StateClosed, http.StateHijacked:
		r.connections--
	default:
	}
}

// mayKeepAlive is false once idle connections could take over half of what is kept for requests.
func (r *room) mayKeepAlive() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.maxConnections == 0 || r.connections-len(r.seats) <= (r.maxConnections-r.maxStreams)/2
}

// enter seats a stream. In a full room, one on a session at work takes the seat of the quietest one at rest.
func (r *room) enter(s *seat, atWork bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.maxStreams > 0 && len(r.seats) >= r.maxStreams {
		if !atWork {
			return errCrowded
		}
		quietest := r.quietestAtRest()
		if quietest == nil {
			return errCrowded
		}
		quietest.evict()
		delete(r.seats, quietest)
	}
	s.lastUsed = time.Now()
	r.seats[s] = struct{}{}
	return nil
}

func (r *room) quietestAtRest() (quietest *seat) {
	for s := range r.seats {
		if (quietest == nil || s.lastUsed.Before(quietest.lastUsed)) && !r.atWork(s.session) {
			quietest = s
		}
	}
	return quietest
}

func (r *room) markUsed(s *seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s.lastUsed = time.Now()
}

func (r *room) leave(s *seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.seats, s)
}
