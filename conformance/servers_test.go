package conformance

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"blaiseboard/internal/demo"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// eachServer runs a test against every way of starting our server.
func eachServer(t *testing.T, test func(*testing.T, *anthropic.BetaService)) {
	t.Run("demo", func(t *testing.T) {
		server, err := demo.Start(t.Context(), demo.Options{Sessions: 1})
		testkit.Must(t, err)
		t.Cleanup(func() { _ = server.Close() })
		test(t, connect(server.URL, server.Token))
	})
	t.Run("listen", func(t *testing.T) {
		instance := rt.NewProject(t, "version: 1\nsetup: [{use: blaise:shell, with: {start: echo hello}}]").Listen()
		test(t, connect(instance.URL, instance.Token))
	})
}

func connect(url, token string) *anthropic.BetaService {
	client := anthropic.NewClient(
		option.WithoutEnvironmentDefaults(), option.WithBaseURL(url), option.WithAPIKey(token),
		option.WithMaxRetries(0), option.WithRequestTimeout(testkit.Patience),
	)
	return &client.Beta
}
