package faults

import (
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
)

// Cutter is a sound proxy to upstream, but for the function that it returns, which cuts every connection.
func Cutter(tb testing.TB, upstream string) (address string, cut func()) {
	target, err := url.Parse(upstream)
	if err != nil {
		tb.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(proxy)
	tb.Cleanup(func() {
		_ = server.Listener.Close()
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL, server.CloseClientConnections
}
