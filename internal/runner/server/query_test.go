package server

import (
	"net/url"
	"testing"
)

// A query that is taken must be within the bounds that the stores rely on.
func FuzzQueries(f *testing.F) {
	f.Add("limit=5&order=desc&page=event_7&types[]=agent.message&created_at[gt]=2026-04-01T12:00:00Z")
	f.Add("statuses[]=idle&include_archived=true&page=session_1775044800000000_sesn_01&agent_id=a")
	f.Fuzz(func(t *testing.T, text string) {
		values, _ := url.ParseQuery(text)
		if q, err := eventQuery(values); err == nil && (q.Limit < 1 || q.Limit > maxPage || q.After < 0 || q.Before < 0 || len(q.Types) > maxListed) {
			t.Fatalf("%+v", q)
		}
		if q, err := listQuery(values); err == nil && (q.Limit < 1 || q.Limit > maxPage || q.After != nil && !isPossibleID(q.After.ID)) {
			t.Fatalf("%+v", q)
		}
	})
}
