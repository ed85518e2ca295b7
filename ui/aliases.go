package ui

import (
	"blaiseboard/internal/drill"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/keys"
)

// The types of this package's API that live in internal packages, so that another module can name them.
type (
	// Rule is what [Desk] is asked to save.
	Rule = rules.Rule
	// RuleFields is the type of a [Rule]'s Input.
	RuleFields = rules.Fields

	// KeyMap is the key table. Start from [DefaultKeys].
	KeyMap = keys.Map
	// KeyBinding is one row of a [KeyMap].
	KeyBinding = keys.Binding
	// KeyAction is what a key does, by its name in the config file.
	KeyAction = keys.Action
	// KeyScope is where a key works.
	KeyScope = keys.Scope

	// Course is what [Drill] runs. Make one with [NewCourse].
	Course = drill.Course
	// CoursePlan says what a [Course] holds.
	CoursePlan = drill.Plan
	// CourseKind is a kind of exercise: "predict", "questions" or "shift".
	CourseKind = drill.Kind
	// Lesson is a log that a [CoursePlan] makes exercises from.
	Lesson = drill.Lesson
	// CourseResults is how a [Course] went.
	CourseResults = drill.Results
)

// DefaultKeys returns the key table as it ships.
func DefaultKeys() KeyMap { return keys.Default() }

// NewCourse makes the exercises of a plan.
func NewCourse(plan CoursePlan) (*Course, error) { return drill.NewCourse(plan) }
