package bulk

import (
	"context"
	"strings"

	"blaiseboard/internal/operator/policy"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
)

// endings is what the runners say that ending each target would do.
type endings struct {
	// toAsk holds the rows that have not had their turn, and awaited counts those with no answer yet.
	toAsk   []*model.Row
	awaited int
	told    map[model.SessionKey]string
}

// askWhatGoes starts the questions. The list cannot be confirmed until all are answered.
func (s *bulk) askWhatGoes() screen.Action {
	s.endings.told = map[model.SessionKey]string{}
	for _, t := range s.targets {
		if s.action == model.ActionEnd && s.env.Foretelling(t.row) != nil {
			s.endings.toAsk = append(s.endings.toAsk, t.row)
		}
	}
	s.endings.awaited = len(s.endings.toAsk)
	var questions screen.All
	for range atOnce {
		questions = append(questions, s.askNext())
	}
	return questions
}

func (s *bulk) askNext() screen.Action {
	if len(s.endings.toAsk) == 0 {
		return nil
	}
	row := s.endings.toAsk[0]
	s.endings.toAsk = s.endings.toAsk[1:]
	foretell := s.env.Foretelling(row)
	return screen.Work(func(ctx context.Context) func() screen.Action {
		sentences := policy.Consequences(model.ActionEnd, foretell(ctx))
		return func() screen.Action {
			s.endings.told[row.Key()] = strings.Join(sentences, " ")
			s.endings.awaited--
			return s.askNext()
		}
	})
}
