package wire

import (
	"bytes"
	"encoding/json"

	"blaiseboard/model"
)

// Evaluation says which policy decided a call's permission.
type Evaluation struct {
	Type string `json:"type"`
	// Judgement is given only by the auto policy.
	Judgement *Judgement `json:"evaluated_permission,omitempty"`
}

// Judgement is what the auto policy made of one call.
type Judgement struct {
	Type   model.Permission `json:"type"`
	Reason string           `json:"reason_code,omitempty"`
}

// Outcome is the "result" field, which has three shapes: a confirmation's
// verdict and a grader's word are strings, and the end of a workflow run is an object.
type Outcome struct {
	Value string
	Run   *RunResult
}

// RunResult says how a workflow run ended: completed, stopped or error.
type RunResult struct {
	Type  string   `json:"type"`
	Error *Problem `json:"error,omitempty"`
}

// MarshalJSON writes whichever shape is set.
func (o Outcome) MarshalJSON() ([]byte, error) {
	if o.Run != nil {
		return json.Marshal(o.Run)
	}
	return json.Marshal(o.Value)
}

// UnmarshalJSON reads any of the shapes.
func (o *Outcome) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &o.Run)
	}
	return json.Unmarshal(data, &o.Value)
}

// Verdict is a confirmation's allow or deny.
func (e Event) Verdict() model.Verdict { return model.Verdict(e.Result.Value) }

// Phase is one step of a workflow run's plan.
type Phase struct {
	ID          string  `json:"id"`
	Name        string  `json:"name"`
	Description *string `json:"description"`
}

// Rubric is what a goal is graded against.
type Rubric struct {
	Type    string `json:"type"`
	Content string `json:"content"`
}
