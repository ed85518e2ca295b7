package conformance

import (
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/respjson"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"blaiseboard/internal/demo"
	"blaiseboard/internal/testkit"
)

type streamed = sdk.BetaManagedAgentsStreamSessionEventsUnion

func message(text string) *sdk.BetaManagedAgentsUserMessageEventParams {
	return &sdk.BetaManagedAgentsUserMessageEventParams{
		Content: []sdk.BetaManagedAgentsUserMessageEventParamsContentUnion{{OfText: &sdk.BetaManagedAgentsTextBlockParam{Text: text}}},
	}
}

func budgetOf(cents string) sdk.BetaManagedAgentsBudgetLimitParam {
	return sdk.BetaManagedAgentsBudgetLimitParam{MaxListCost: sdk.BetaMonetaryAmountParam{Amount: cents, Currency: "USD"}}
}

// createSession makes a session from the first agent and environment that the server lists.
func createSession(t *testing.T, api *sdk.BetaService, params sdk.BetaSessionNewParams) *sdk.BetaManagedAgentsSession {
	t.Helper()
	agents, err := api.Agents.List(t.Context(), sdk.BetaAgentListParams{})
	testkit.Must(t, err)
	environments, err := api.Environments.List(t.Context(), sdk.BetaEnvironmentListParams{})
	testkit.Must(t, err)
	requireFields(t, agents.Data[0])
	requireFields(t, environments.Data[0])
	params.Agent.OfBetaManagedAgentsAgent = &sdk.BetaManagedAgentsAgentParams{ID: agents.Data[0].ID}
	params.EnvironmentID = environments.Data[0].ID
	session, err := api.Sessions.New(t.Context(), params)
	testkit.Must(t, err)
	requireFields(t, *session)
	return session
}

func send(t *testing.T, api *sdk.BetaService, id string, event sdk.BetaManagedAgentsEventParamsUnion) error {
	_, err := api.Sessions.Events.Send(t.Context(), id, sdk.BetaSessionEventSendParams{Events: []sdk.BetaManagedAgentsEventParamsUnion{event}})
	return err
}

func openStream(t *testing.T, api *sdk.BetaService, id string) *ssestream.Stream[streamed] {
	s := api.Sessions.Events.StreamEvents(t.Context(), id, sdk.BetaSessionEventStreamParams{EventDeltas: []sdk.BetaManagedAgentsDeltaType{"agent.message"}})
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// readUntil returns the next event of a type, and the text that was previewed on the way.
func readUntil(t *testing.T, s *ssestream.Stream[streamed], last string) (event streamed, previewed string) {
	t.Helper()
	for s.Next() {
		event = s.Current()
		requireFields(t, event.AsAny())
		previewed += event.Delta.Content.Text
		if event.Type == last {
			return event, previewed
		}
	}
	t.Fatalf("the stream ended before %s: %v", last, s.Err())
	return event, ""
}

func requireStatus(t *testing.T, err error, want int) {
	t.Helper()
	if refusal := (*sdk.Error)(nil); !errors.As(err, &refusal) || refusal.StatusCode != want {
		t.Fatalf("got %v, want status %d", err, want)
	}
}

// requireFields checks, all the way down, that what the SDK requires is there and of the right type.
func requireFields(t *testing.T, value any) {
	t.Helper()
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			requireFields(t, v.Index(i).Interface())
		}
	}
	if v.Kind() != reflect.Struct || !v.FieldByName("JSON").IsValid() {
		return
	}
	// A union has the fields of all its variants, and only the variant says which are required.
	if asVariant := v.MethodByName("AsAny"); asVariant.IsValid() {
		requireFields(t, asVariant.Call(nil)[0].Interface())
		return
	}
	for field := range v.Type().Fields() {
		meta := v.FieldByName("JSON").FieldByName(field.Name)
		if !meta.IsValid() {
			continue
		}
		switch seen := meta.Interface().(respjson.Field); {
		case seen.Valid():
			requireFields(t, v.FieldByIndex(field.Index).Interface())
		case seen.Raw() == respjson.Null:
		case seen.Raw() != respjson.Omitted:
			t.Errorf("%T.%s cannot be read from %s", value, field.Name, seen.Raw())
		case field.Tag.Get("api") == "required":
			t.Errorf("%T.%s is missing", value, field.Name)
		}
	}
}

func TestCreateStreamConfirmAndArchive(t *testing.T) {
	eachServer(t, func(t *testing.T, api *sdk.BetaService) {
		ctx := t.Context()
		session := createSession(t, api, sdk.BetaSessionNewParams{Title: sdk.String("From the SDK")})
		events := openStream(t, api, session.ID)
		testkit.Must(t, send(t, api, session.ID, sdk.BetaManagedAgentsEventParamsUnion{OfUserMessage: message("run make test")}))
		said, previewed := readUntil(t, events, "agent.message")
		testkit.Equal(t, previewed, said.AsAgentMessage().Content[0].Text)
		call, _ := readUntil(t, events, "agent.tool_use")
		testkit.Equal(t, call.AsAgentToolUse().Input["command"], any("make test"))
		idle, _ := readUntil(t, events, "session.status_idle")
		testkit.Equal(t, idle.AsSessionStatusIdle().StopReason.AsRequiresAction().EventIDs, []string{call.ID})

		requireStatus(t, send(t, api, session.ID, sdk.BetaManagedAgentsEventParamsUnion{OfUserMessage: message("hurry")}), http.StatusBadRequest)
		testkit.Must(t, send(t, api, session.ID, sdk.BetaManagedAgentsEventParamsUnion{
			OfUserToolConfirmation: &sdk.BetaManagedAgentsUserToolConfirmationEventParams{ToolUseID: call.ID, Result: "allow"},
		}))
		result, _ := readUntil(t, events, "agent.tool_result")
		testkit.Equal(t, result.ToolUseID, call.ID)
		idle, _ = readUntil(t, events, "session.status_idle")
		testkit.Equal(t, idle.StopReason.Type, "end_turn")

		var archived *sdk.BetaManagedAgentsSession
		testkit.Eventually(t, "it can be archived", func() bool {
			archived, _ = api.Sessions.Archive(ctx, session.ID, sdk.BetaSessionArchiveParams{})
			return archived != nil
		})
		testkit.Equal(t, archived.ArchivedAt.IsZero(), false)
		readUntil(t, events, "session.status_terminated")

		_, err := api.Sessions.Delete(ctx, session.ID, sdk.BetaSessionDeleteParams{})
		testkit.Must(t, err)
		readUntil(t, events, "session.deleted")
		_, err = api.Sessions.Get(ctx, session.ID, sdk.BetaSessionGetParams{})
		requireStatus(t, err, http.StatusNotFound)
	})
}

func TestUpdateRaisesAndRemovesTheBudget(t *testing.T) {
	eachServer(t, func(t *testing.T, api *sdk.BetaService) {
		session := createSession(t, api, sdk.BetaSessionNewParams{Budget: budgetOf("1"), Metadata: map[string]string{"team": "web"}})
		events := openStream(t, api, session.ID)
		testkit.Must(t, send(t, api, session.ID, sdk.BetaManagedAgentsEventParamsUnion{OfUserMessage: message("hello")}))
		idle, _ := readUntil(t, events, "session.status_idle")
		testkit.Equal(t, idle.StopReason.Type, "budget_reached")

		updated, err := api.Sessions.Update(t.Context(), session.ID, sdk.BetaSessionUpdateParams{
			Title: sdk.String("Renamed"), Budget: budgetOf("500"), Metadata: map[string]string{"ticket": "7"},
		})
		testkit.Must(t, err)
		testkit.Equal(t, []string{updated.Title, updated.Budget.MaxListCost.Amount, updated.Usage.ListCost.Amount}, []string{"Renamed", "500", "1"})
		testkit.Equal(t, updated.Metadata, map[string]string{"team": "web", "ticket": "7"})
		idle, _ = readUntil(t, events, "session.status_idle")
		testkit.Equal(t, idle.StopReason.Type, "end_turn")

		updated, err = api.Sessions.Update(t.Context(), session.ID, sdk.BetaSessionUpdateParams{Budget: param.NullStruct[sdk.BetaManagedAgentsBudgetLimitParam]()})
		testkit.Must(t, err)
		testkit.Equal(t, updated.JSON.Budget.Raw(), respjson.Null)
	})
}

func TestListsPageThrough(t *testing.T) {
	eachServer(t, func(t *testing.T, api *sdk.BetaService) {
		var made []string
		for range 5 {
			made = append(made, createSession(t, api, sdk.BetaSessionNewParams{}).ID)
		}
		slices.Reverse(made)
		var listed []string
		sessions := api.Sessions.ListAutoPaging(t.Context(), sdk.BetaSessionListParams{Limit: sdk.Int(2), Statuses: []string{"idle"}})
		for sessions.Next() {
			listed = append(listed, sessions.Current().ID)
		}
		testkit.Must(t, sessions.Err())
		testkit.Equal(t, listed[:5], made)

		session := createSession(t, api, sdk.BetaSessionNewParams{InitialEvents: []sdk.BetaSessionNewParamsInitialEventUnion{{OfUserMessage: message("hello")}}})
		testkit.Eventually(t, "the history holds the whole turn", func() bool {
			var types []string
			history := api.Sessions.Events.ListAutoPaging(t.Context(), session.ID, sdk.BetaSessionEventListParams{
				Limit: sdk.Int(1), Types: []sdk.BetaManagedAgentsSessionEventType{"user.message", "agent.message", "session.status_idle"},
			})
			for history.Next() {
				types = append(types, history.Current().Type)
			}
			testkit.Must(t, history.Err())
			return strings.Join(types, " ") == "user.message agent.message session.status_idle"
		})
	})
}

func TestSDKReadsEveryEventOfTheDemo(t *testing.T) {
	server, err := demo.Start(t.Context(), demo.Options{})
	testkit.Must(t, err)
	defer server.Close()
	api := connect(server.URL, server.Token)
	page, err := api.Sessions.List(t.Context(), sdk.BetaSessionListParams{IncludeArchived: sdk.Bool(true)})
	testkit.Must(t, err)
	types := map[string]bool{}
	for _, session := range page.Data {
		requireFields(t, session)
		history := api.Sessions.Events.ListAutoPaging(t.Context(), session.ID, sdk.BetaSessionEventListParams{})
		for history.Next() {
			event := history.Current()
			types[event.Type] = true
			requireFields(t, event.AsAny())
			if event.AsAny() == nil && !strings.HasPrefix(event.Type, "blaise.") {
				t.Errorf("the SDK does not know %s", event.Type)
			}
		}
		testkit.Must(t, history.Err())
	}
	testkit.Equal(t, types["blaise.hook"] && types["blaise.environment"] && types["agent.custom_tool_use"], true)

	_, err = connect(server.URL, "wrong").Sessions.List(t.Context(), sdk.BetaSessionListParams{})
	requireStatus(t, err, http.StatusUnauthorized)
}
