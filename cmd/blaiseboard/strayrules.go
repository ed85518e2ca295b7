package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/sources"
)

// strayRules describes each rule that does nothing, since no source has the name that it gives.
func (s selection) strayRules(written []rules.Rule, all []sources.Source) (problems []error) {
	if s.Name != "" || s.URL != "" || len(all) == 0 {
		return nil // The rule may be for a source that a flag leaves out.
	}
	terminals := sources.TerminalsName(slices.DeleteFunc(slices.Clone(all), sources.Source.InTerminals))
	for _, r := range written {
		if strings.EqualFold(r.Source, terminals) {
			continue // That source is left out of most commands.
		}
		isNamed := func(source sources.Source) bool { return strings.EqualFold(source.Name, r.Source) }
		if r.Source != "" && r.SourceID == "" && !r.Expired(time.Now()) && !slices.ContainsFunc(all, isNamed) {
			problems = append(problems, fmt.Errorf("%q is for the source %q, and there is only %s", r.Name, r.Source, sources.Names(all)))
		}
	}
	return problems
}
