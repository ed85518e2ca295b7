package hook

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/local/claude/registry"
	"blaiseboard/internal/testkit"
)

// A glance is its time, the status and the time of that, in milliseconds from the hook's start. The last one closes the dialog.
func TestADialogIsFollowedByTheStatus(t *testing.T) {
	for name, glances := range map[string]string{
		"a Yes":                           "0 busy -900, 100 waiting 80, 5000 waiting 80, 9000 busy 8950",
		"a quick Yes":                     "0 waiting -30, 400 busy 350",
		"a Yes at once":                   "0 waiting -30, 200 busy 150, 1100 busy 150",
		"the last dialog's status lags":   "0 waiting -4000, 100 busy 20, 200 waiting 140, 2000 waiting 140, 3000 idle 2900",
		"a Yes and the next, unseen":      "0 waiting -30, 2000 waiting -30, 2100 waiting 2090",
		"a late status":                   "0 busy -900, 3000 busy -900, 3100 waiting 3050, 4000 busy 3990",
		"no dialog ever":                  "0 busy -900, 4900 busy -900, 5100 busy -900",
		"a whole dialog, unseen":          "0 busy -900, 600 busy 500",
		"a sub-agent's that stays hidden": "0 busy -900, 900 busy -900, 1100 busy -900",
	} {
		d := dialog{started: time.UnixMilli(0), ofSubAgent: strings.Contains(name, "sub-agent")}
		steps := strings.Split(glances, ",")
		for i, step := range steps {
			var now, since int64
			var status registry.Status
			_, err := fmt.Sscan(step, &now, &status, &since)
			testkit.Must(t, err)
			if open := d.mayBeOpen(registry.Entry{Status: status, Since: time.UnixMilli(since)}, time.UnixMilli(now)); open != (i < len(steps)-1) {
				t.Errorf("%s: at %q, open is %v", name, step, open)
			}
		}
	}
}
