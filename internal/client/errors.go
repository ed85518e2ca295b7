package client

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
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
)

// Error is a failed request, in words for the operator.
type Error struct {
	Kind Kind
	Text string
	// Stalled is set where the source went silent, and did not close or refuse.
	Stalled bool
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

// Passing reports whether the same request may work later.
func (k Kind) Passing() bool { return k == Outage || k == Unreachable || k == Throttled }

func failure(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Text: fmt.Sprintf(format, args...)}
}

func (c *Client) transportError(err error) *Error {
	var (
		wrapped *url.Error
		dns     *net.DNSError
		op      *net.OpError
		cert    *tls.CertificateVerificationError
	)
	if errors.As(err, &wrapped) {
		err = wrapped.Err
	}
	switch {
	case errors.As(err, &dns) && dns.IsNotFound:
		return failure(WrongAddress, "wrong address: no host is named %s", dns.Name)
	case errors.As(err, &cert):
		return failure(WrongAddress, "wrong address: the certificate of %s is not trusted (%v)", c.host, cert.Err)
	case errors.Is(err, http.ErrSchemeMismatch), errors.As(err, &tls.RecordHeaderError{}):
		return failure(WrongAddress, "wrong address: %s speaks http, not https", c.host)
	case errors.As(err, &op) && op.Op == "dial":
		return failure(Unreachable, "cannot reach %s (%v): is it running, and is the address right?", c.host, op.Err)
	}
	broke := failure(Outage, "outage: the connection to %s broke (%v)", c.host, err)
	broke.Stalled = errors.Is(err, errStalled)
	return broke
}

const (
	errorBodyLimit = 64 << 10
	messageLimit   = 400
)

func (c *Client) statusError(resp *http.Response, key string) *Error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, errorBodyLimit))
	said := gjson.GetBytes(body, "error.message").Str
	if len(key) >= 8 {
		said = strings.ReplaceAll(said, key, "[key]")
	}
	said = strings.ToValidUTF8(said[:min(len(said), messageLimit)], "")
	status := resp.StatusCode
	detail := fmt.Sprintf("HTTP %d", status)
	if said != "" {
		detail += ": " + said
	}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return failure(BadKey, "bad key: %s refused %s (%s)", c.host, c.keyName, detail)
	case status == http.StatusTooManyRequests:
		return failure(Throttled, "rate limited by %s (%s)", c.host, detail)
	case status >= 500, status == http.StatusRequestTimeout:
		return failure(Outage, "outage: %s is unavailable (%s)", c.host, detail)
	case status < 400:
		return failure(WrongAddress, "wrong address: %s redirects (%s), and a key never follows a redirect", c.host, detail)
	case !gjson.GetBytes(body, "error").IsObject():
		return c.notProtocol(detail)
	case status == http.StatusNotFound:
		return failure(NotFound, "not found (%s)", detail)
	}
	return failure(Refused, "refused (%s)", detail)
}

func (c *Client) notProtocol(detail string) *Error {
	return failure(WrongAddress, "wrong address: %s does not speak the session protocol (%s)", c.base, detail)
}
