package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
)

// Kind sorts failures by what can be done about them.
type Kind int

// The kinds of failure.
const (
	// Outage may pass. The request may or may not have arrived.
	Outage Kind = iota + 1
	// Unreachable and Throttled may pass, and the request did nothing.
	Unreachable
	Throttled
	BadKey
	WrongAddress
	NotFound
	// Refused is the platform's no to this very request.
	Refused
	// Forbidden has a good key, which lacks a permission.
	Forbidden
)

// Error is a failed request, in words for the operator.
type Error struct {
	Kind Kind
	Text string
	// Stalled is set where the source went silent, and did not close or refuse.
	Stalled bool
	// Code is the platform's own word for the cause, such as workflow_run_open, where it gave one.
	Code string
	// mayPass is set where the same request may work later.
	mayPass bool
}

func (e *Error) Error() string { return e.Text }

// KindOf returns the kind of a failure. Any that is not an [Error] is an outage.
func KindOf(err error) Kind {
	var e *Error
	switch {
	case err == nil:
		return 0
	case errors.As(err, &e):
		return e.Kind
	}
	return Outage
}

// MayPass reports whether a request that failed may work if it is made again soon.
func MayPass(err error) bool {
	var e *Error
	return err != nil && (!errors.As(err, &e) || e.mayPass)
}

// CodeOf returns the platform's own word for a failure's cause, or "".
func CodeOf(err error) string {
	var e *Error
	if errors.As(err, &e) {
		return e.Code
	}
	return ""
}

// Stalled reports whether the source went silent, and did not close or refuse.
func Stalled(err error) bool {
	var e *Error
	return errors.As(err, &e) && e.Stalled
}

// NotSent is the failure of a request that never had its turn.
func NotSent(kind Kind, why string) error { return failure(kind, "%s", why) }

func failure(kind Kind, format string, args ...any) *Error {
	mayPass := kind == Outage || kind == Unreachable || kind == Throttled
	return &Error{Kind: kind, Text: fmt.Sprintf(format, args...), mayPass: mayPass}
}

// connectError explains a request that never had a connection, and so did nothing.
func (c *Client) connectError(err error) *Error {
	var (
		dns  *net.DNSError
		op   *net.OpError
		cert *tls.CertificateVerificationError
		ours *Error
	)
	switch err = withoutURL(err); {
	case errors.As(err, &ours):
		return ours
	case errors.As(err, &op) && op.Op == "proxyconnect":
		return failure(Unreachable, "not sent: cannot reach the proxy for %s (%v): check HTTPS_PROXY and HTTP_PROXY", c.host, op.Err)
	case errors.As(err, &dns) && dns.IsNotFound:
		return failure(WrongAddress, "wrong address: no host is named %s", dns.Name)
	case errors.As(err, &cert):
		return failure(WrongAddress, "wrong address: the certificate of %s is not trusted (%v)", c.host, cert.Err)
	case errors.Is(err, http.ErrSchemeMismatch), errors.As(err, &tls.RecordHeaderError{}):
		return failure(WrongAddress, "wrong address: %s speaks http, not https", c.host)
	case op != nil:
		err = op.Err
	}
	failed := failure(Unreachable, "cannot reach %s (%v): is it running, and is the address right?", c.host, err)
	failed.Stalled = errors.Is(err, errStalled)
	return failed
}

// transportError explains a connection that broke. The request may have arrived.
func (c *Client) transportError(err error) *Error {
	broke := failure(Outage, "outage: the connection to %s broke (%v)", c.host, withoutURL(err))
	broke.Stalled = errors.Is(err, errStalled)
	return broke
}

func withoutURL(err error) error {
	if wrapped, is := errors.AsType[*url.Error](err); is {
		return wrapped.Err
	}
	return err
}

// checkTunnel explains a proxy's refusal to connect us.
func checkTunnel(_ context.Context, _ *url.URL, req *http.Request, resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return proxyWantsLogin()
	}
	return failure(Unreachable, "not sent: the proxy would not connect to %s (HTTP %d)", req.Host, resp.StatusCode)
}

func proxyWantsLogin() *Error {
	failed := failure(Unreachable, "not sent: the proxy wants a login (HTTP 407): give it as USER:PASSWORD@ in HTTPS_PROXY or HTTP_PROXY")
	failed.mayPass = false
	return failed
}

func (c *Client) notProtocol(detail string) *Error {
	return failure(WrongAddress, "wrong address: %s does not speak the session protocol (%s)", c.base, detail)
}
