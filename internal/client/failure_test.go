package client

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
)

func answering(t *testing.T, status int) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, `{"error":{"message":"no"}}`)
	}))
	t.Cleanup(server.Close)
	return server
}

func clientOf(t *testing.T, cfg Config, proxy string) *Client {
	c, err := New(cfg)
	testkit.Must(t, err)
	if proxy != "" {
		c.http.Transport.(*http.Transport).Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy) }
	}
	return c
}

func TestWhatAProxyTurnsAwayWasNotSent(t *testing.T) {
	source, closed := answering(t, http.StatusOK), answering(t, http.StatusOK)
	closed.Close()
	overTLS := strings.Replace(source.URL, "http:", "https:", 1)
	for _, c := range []struct{ source, proxy, want string }{
		{source.URL, closed.URL, "not sent: cannot reach the proxy"},
		{overTLS, closed.URL, "not sent: cannot reach the proxy"},
		{source.URL, answering(t, http.StatusProxyAuthRequired).URL, "not sent: the proxy wants a login"},
		{overTLS, answering(t, http.StatusProxyAuthRequired).URL, "not sent: the proxy wants a login"},
		{overTLS, answering(t, http.StatusBadGateway).URL, "not sent: the proxy would not connect"},
	} {
		_, err := clientOf(t, Config{URL: c.source}, c.proxy).Call(t.Context(), Request{Turn: anyTime{}, Method: http.MethodPost, Path: "/v1/sessions"})
		if KindOf(err) != Unreachable || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v of kind %d, want %s", err, KindOf(err), c.want)
		}
	}
}

func TestAConflictIsTriedAgainOnlyForARead(t *testing.T) {
	c := clientOf(t, Config{URL: answering(t, http.StatusConflict).URL}, "")
	_, read := c.Call(t.Context(), Request{Turn: anyTime{}, Path: "/v1/sessions"})
	_, write := c.Call(t.Context(), Request{Turn: anyTime{}, Method: http.MethodPost, Path: "/v1/sessions"})
	testkit.Equal(t, []Kind{KindOf(read), KindOf(write)}, []Kind{Outage, Refused})
	testkit.Equal(t, []bool{MayPass(read), MayPass(write)}, []bool{true, false})
}

func TestAHandshakeThatNeverComesIsGivenUp(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer listener.Close()
	c := clientOf(t, Config{URL: "https://" + listener.Addr().String(), Stall: 50 * time.Millisecond}, "")
	_, err = c.Call(t.Context(), Request{Turn: anyTime{}, Method: http.MethodPost, Path: "/v1/sessions"})
	testkit.Equal(t, KindOf(err), Unreachable)

	conn, err := listener.Accept()
	testkit.Must(t, err)
	defer conn.Close()
	testkit.Must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	if _, err := io.Copy(io.Discard, conn); err != nil {
		t.Errorf("the client kept its connection: %v", err)
	}
}
