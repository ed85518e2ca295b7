package live

import (
	"context"

	"blaiseboard/internal/client"
	"blaiseboard/model"
)

// capCaveat says where a cap on one of a runner's sessions may not hold. Nothing in ACP says whether an
// agent will report its cost, so this goes by whether its latest sessions have.
func (src *source) capCaveat(ctx context.Context, o model.Object, limit model.Cap) string {
	if !limit.Set || o.Abilities.Can(model.PriceEveryTurn) || o.Scripted || o.Cost.Known {
		return ""
	}
	reports := false
	pager := src.Conn.List(src.operatorTurn(), client.Filter{AgentID: o.AgentID, Archived: true})
	// With no list to go by, the caveat stands.
	_ = pager.Next(ctx, func(raw []byte, _ int, _ bool) error {
		if earlier, err := model.DecodeObject(raw); err == nil && earlier.AgentID == o.AgentID && earlier.Cost.Known {
			reports = true
		}
		return nil
	})
	if reports {
		return ""
	}
	return "its agent has reported no cost so far, and until it does the cap of " + limit.Cents.String() + " cannot hold"
}
