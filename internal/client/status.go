package client

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	errorBodyLimit = 64 << 10
	messageLimit   = 400
	// statusOverloaded is the hosted service's own status code.
	statusOverloaded = 529
)

// statusError puts a reply that is no success into words.
func (c *Client) statusError(resp *http.Response, key string) *Error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, errorBodyLimit))
	code := clip(gjson.GetBytes(body, "error.details.error_code").Str)
	said := gjson.GetBytes(body, "error.message").Str
	if len(key) >= 8 {
		said = strings.ReplaceAll(said, key, "[key]")
	}
	detail := fmt.Sprintf("HTTP %d", resp.StatusCode)
	if code != "" && !strings.Contains(said, code) {
		detail += ", " + code
	}
	if said != "" {
		detail += ": " + clip(said)
	}
	detail += requestID(body, resp.Header)

	failed := c.explainStatus(resp, detail, gjson.GetBytes(body, "error").IsObject())
	failed.Code = code
	if shouldRetry, err := strconv.ParseBool(resp.Header.Get("X-Should-Retry")); err == nil {
		failed.mayPass = shouldRetry
	}
	return failed
}

func (c *Client) explainStatus(resp *http.Response, detail string, speaksProtocol bool) *Error {
	status := resp.StatusCode
	_, saysHowLong := retryAfter(resp.Header)
	switch {
	case status == http.StatusUnauthorized:
		return failure(BadKey, "bad key: %s refused %s (%s)", c.host, c.keyName, detail)
	case status == http.StatusForbidden:
		return failure(Forbidden, "no permission: %s does not let %s do that (%s)", c.host, c.keyName, detail)
	case status == http.StatusProxyAuthRequired:
		return proxyWantsLogin()
	case status == http.StatusConflict && resp.Request.Method == http.MethodGet:
		return failure(Outage, "busy: %s cannot give that just now (%s)", c.host, detail)
	case status == http.StatusPaymentRequired:
		return failure(Refused, "billing: %s wants payment first (%s)", c.host, detail)
	case status == http.StatusRequestEntityTooLarge:
		return failure(Refused, "too large: %s does not take a request of that size (%s)", c.host, detail)
	case status == http.StatusTooManyRequests && saysHowLong:
		return failure(Throttled, "rate limited by %s (%s)", c.host, detail)
	case status == http.StatusTooManyRequests:
		lasting := failure(Throttled, "limited by %s with no time to retry, as at an organisation's spending limit (%s)", c.host, detail)
		lasting.mayPass = false
		return lasting
	case status == statusOverloaded:
		return failure(Outage, "overloaded: %s is unavailable for now (%s)", c.host, detail)
	case status >= 500, status == http.StatusRequestTimeout:
		return failure(Outage, "outage: %s is unavailable (%s)", c.host, detail)
	case status < 400:
		return failure(WrongAddress, "wrong address: %s redirects (%s), and a key never follows a redirect", c.host, detail)
	case !speaksProtocol:
		return c.notProtocol(detail)
	case status == http.StatusNotFound:
		return failure(NotFound, "not found (%s)", detail)
	}
	return failure(Refused, "refused (%s)", detail)
}

// requestID is the end of a message that names the request, since support asks for that. It is "" where there is no id.
func requestID(body []byte, header http.Header) string {
	id := cmp.Or(gjson.GetBytes(body, "request_id").Str, header.Get("Request-Id"))
	if id == "" {
		return ""
	}
	return "; request_id " + clip(id)
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), messageLimit)], "") }
