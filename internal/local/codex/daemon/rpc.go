package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	// patience bounds each request, so that a daemon that hangs counts as one that is gone.
	patience = 10 * time.Second
	// maxMessage leaves room for a long turn with all of its output.
	maxMessage = 128 << 20
)

// ErrGone is for a connection that has ended.
var ErrGone = errors.New("the connection to Codex's daemon has ended")

// incoming is a reply, a notification, or a request of the daemon's, which has both an id and a method.
type incoming struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *Refusal        `json:"error"`
}

// outgoing has no error, since any reply settles a request: an error would reject the person's command.
// That is also why no JSON-RPC library is used. They reply to a method that they do not know.
type outgoing struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params any             `json:"params,omitempty"`
	Result any             `json:"result,omitempty"`
}

// Refusal is an error that the daemon replied with.
type Refusal struct {
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return "Codex refused: " + r.Message }

// rpc is JSON-RPC over a WebSocket.
type rpc struct {
	socket *websocket.Conn
	ended  chan struct{}

	mu      sync.Mutex
	calls   int
	replies map[string]chan incoming
}

func upgrade(ctx context.Context, conn net.Conn) (*rpc, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}}
	socket, _, err := websocket.Dial(ctx, "ws://localhost/", options) //nolint:bodyclose // The library closes it.
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(maxMessage)
	return &rpc{socket: socket, ended: make(chan struct{}), replies: map[string]chan incoming{}}, nil
}

// read hands over all that is not a reply, in order, until the connection ends or a message is not JSON-RPC.
func (r *rpc) read(handle func(incoming)) {
	defer close(r.ended)
	defer r.close()
	for {
		var message incoming
		_, data, err := r.socket.Read(context.Background())
		if err != nil || json.Unmarshal(data, &message) != nil {
			return
		}
		if message.Method != "" {
			handle(message)
		} else if reply := r.takeReply(message.ID); reply != nil {
			reply <- message
		}
	}
}

func (r *rpc) close() { _ = r.socket.CloseNow() }

func (r *rpc) expectReply() (json.RawMessage, chan incoming) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls++
	id, reply := fmt.Sprint(r.calls), make(chan incoming, 1)
	r.replies[id] = reply
	return json.RawMessage(id), reply
}

func (r *rpc) takeReply(id json.RawMessage) chan incoming {
	r.mu.Lock()
	defer r.mu.Unlock()
	reply := r.replies[string(id)]
	delete(r.replies, string(id))
	return reply
}

// write takes no context, since one caller that gave up in mid-message would end the connection for all.
func (r *rpc) write(message outgoing) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if r.socket.Write(ctx, websocket.MessageText, data) != nil {
		return ErrGone
	}
	return nil
}

// call makes a request, and decodes its reply into result unless that is nil.
func (r *rpc) call(ctx context.Context, method string, params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	id, replies := r.expectReply()
	defer r.takeReply(id)
	if err := r.write(outgoing{ID: id, Method: method, Params: params}); err != nil {
		return err
	}
	select {
	case reply := <-replies:
		return reply.decode(method, result)
	case <-time.After(patience):
		r.close()
		return fmt.Errorf("%w: no reply to %s in %v", ErrGone, method, patience)
	case <-r.ended:
		return ErrGone
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (reply incoming) decode(method string, result any) error {
	if reply.Error != nil {
		return reply.Error
	}
	if result == nil {
		return nil
	}
	if err := json.Unmarshal(reply.Result, result); err != nil {
		return fmt.Errorf("the reply of Codex to %s was not understood: %w", method, err)
	}
	return nil
}
