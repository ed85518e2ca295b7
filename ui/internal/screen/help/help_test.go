package help_test

import (
	"testing"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/testkit"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/help"
	"blaiseboard/ui/internal/screentest"
)

func TestTheHelpGivesEveryKeyAsItIsBound(t *testing.T) {
	table := keys.Default()
	testkit.Must(t, table.Rebind(keys.Pause, []string{"f2"}))
	s := screentest.New(t, screentest.Setup{Width: 160, Height: 200, Keys: table})
	s.Open(help.Open, screen.Go{})
	s.See("f2      Pause")
	for _, binding := range table {
		if binding.Scope != keys.Replay {
			s.See(binding.Help)
		}
	}
	s.Press("?")
	s.See("Blank")
}

func TestTheMeaningsOfASectionsKeysLineUp(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Height: 200})
	s.Open(help.Open, screen.Go{})
	s.See("shift+tab Go to the previous tab", " tab       Go to the next tab", " k ↑           Move up", " pgdown ctrl+f Move down a page")
}

func TestTheHelpBeginsWithTheKeysMostUsed(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Height: 10})
	s.Open(help.Open, screen.Go{})
	// The last two rows are left out, as they count the lines, which every new key changes.
	s.GoldenTop("help", 8)
}
