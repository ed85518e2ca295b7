package turn

// Action is something that a turn has its caller do.
type Action string

// The actions.
const (
	// Open logs that the session runs.
	Open Action = "open"
	// Prompt sends the agent the message, and Follow waits for work that it began by itself. Return comes after either.
	Prompt Action = "prompt"
	Follow Action = "follow"
	// Await logs calls as waiting, and Refuse as denied.
	Await  Action = "await"
	Refuse Action = "refuse"
	// Deliver gives the agent a call's answer, and Withdraw tells it that none will come.
	Deliver  Action = "deliver"
	Withdraw Action = "withdraw"
	// Cancel stops whatever works for the turn, and takes no more answers for its calls.
	Cancel Action = "cancel"
	// Close logs how the turn ended.
	Close Action = "close"
)

// Effect is an action, with what it is about.
type Effect struct {
	Do     Action
	Calls  []string
	Ending Ending
}
