package mockmodel

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/testkit"
)

func post(t *testing.T, m *Model, path, body string) (int, string) {
	t.Helper()
	answer := httptest.NewRecorder()
	m.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	for line := range strings.Lines(answer.Body.String()) {
		if data, ok := strings.CutPrefix(line, "data: "); ok && !gjson.Valid(data) {
			t.Errorf("not JSON: %s", data)
		}
	}
	return answer.Code, answer.Body.String()
}

func TestAScriptGoesByHowOftenTheModelHasSpoken(t *testing.T) {
	for path, body := range map[string]string{
		"/v1/messages":             `{"tools":[{}],"messages":[{"role":"user","content":"play x"},{"role":"assistant"},{"role":"user"}]}`,
		"/v1/responses":            `{"tools":[{}],"input":[{"role":"user","content":[{"text":"play x"}]},{"role":"assistant"},{"type":"function_call"},{"type":"function_call_output"}]}`,
		"/m:streamGenerateContent": `{"tools":[{}],"contents":[{"role":"user","parts":[{"text":"play x"}]},{"role":"model"},{"role":"user"}]}`,
	} {
		var m Model
		second := Use("Bash", map[string]string{"command": "100% \"sure\""})
		second.Text, second.Status, second.Failures = "second", http.StatusTooManyRequests, 1
		m.Script("x", Reply{Text: "first"}, second)

		status, _ := post(t, &m, path, body)
		testkit.Equal(t, status, http.StatusTooManyRequests)
		testkit.Equal(t, m.Answered(), 0)
		_, answer := post(t, &m, path, body)
		testkit.Contains(t, answer, "second", "Bash", "100% ")
		_, answer = post(t, &m, path, strings.Replace(body, `[{}]`, `[]`, 1))
		testkit.Contains(t, answer, "Hello.")
		testkit.Equal(t, []int64{m.Answered("x"), m.Answered()}, []int64{1, 2})
	}
}
