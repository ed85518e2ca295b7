package logfile_test

import (
	"path/filepath"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
)

// cases holds what each log beside the checkout comes to. Some were written from reports, and the current ones are real.
var cases = map[string]string{
	"agent-logs/cc-advisor.jsonl": `adv finished "Planned.", 5100/410`,
	"agent-logs/cc-branch-after-rewind": `branch finished "Three.", 100/10, from main
main finished "Nine.", 400/40, dropdb old ok, 1 taken back`,
	"agent-logs/cc-btw":              `main finished "Forty.", 207/23, wc -l pallets.csv ok, thread side question finished`,
	"agent-logs/cc-clock-back-sub":   `clock finished "Nine.", 500/50, Agent ok; wc -l crates.csv ok, thread Explore (Crates) finished`,
	"agent-logs/cc-cost-state.jsonl": `cc finished "Baked.", 5/5, $1.25`,
	"agent-logs/cc-fork": `fork finished "Nine.", 7/3, from main
main finished "Forty.", 200/20, wc -l pallets.csv ok`,
	"agent-logs/cc-ide-title.jsonl":       `ide finished "Done.", 100/10`,
	"agent-logs/cc-nul-early.jsonl":       `s finished "Cleared.", 300/30, rm -rf cache ok`,
	"agent-logs/cc-null-stop.jsonl":       `nul finished "Done.", 200/20, make ok`,
	"agent-logs/cc-result-first.jsonl":    `early finished "Done.", 300/30, write ok; edit failed, changed /srv/shop/NOTE.md`,
	"agent-logs/cc-rewind.jsonl":          `rew finished "Nine.", 300/30, 1 taken back`,
	"agent-logs/cc-spliced-last.jsonl":    `s finished "Cleared.", 300/30, rm -rf cache ok, warns: 1 of its events could not be read`,
	"agent-logs/cc-spliced.jsonl":         `s finished "Cleared.", 200/20, rm -rf cache ok, warns: 1 of its events could not be read`,
	"agent-logs/cc-task-updated.jsonl":    `st finished "Stopped it.", $0.10, Agent ok, thread sub-agent unknown`,
	"agent-logs/cc-team-beside":           `lead finished "Aisle 4 has twelve.", 400/40, Agent ok; wc -l aisle4.csv ok, thread counter finished`,
	"agent-logs/cc-team-own-files":        `lead finished "Done: twelve.", 500/50, Agent ok; wc -l aisle4.csv ok, thread counter finished`,
	"agent-logs/cc-windows-paths.jsonl":   `win finished "Fixed.", 400/40, edit ok; edit ok; write ok, changed C:\shop\src\tax.py C:\shop\secrets\key.txt`,
	"agent-logs/codex-budget-abort.jsonl": `bud budget_reached ""`,
	"agent-logs/codex-child-replay":       `parent finished "There are 40.", 1050/105, wc -l pallets.csv ok; wc -l crates.csv ok, thread sub-agent finished`,
	"agent-logs/codex-exit-codes":         `heads finished "Red.", make test failed; make slow failed; write_stdin failed`,
	"agent-logs/codex-fork": `fork finished "Nine.", 50/5, from parent
parent finished "There are 40.", 1000/100, wc -l pallets.csv ok`,
	"agent-logs/codex-guardian": `parent finished "There are 40.", 1300/120, wc -l pallets.csv ok, thread guardian finished`,
	"agent-logs/codex-huge-line": `big finished "It is fine.", warns: 1 of its events could not be read
small finished "Forty."`,
	"agent-logs/codex-index":                      `parent finished "There are 40.", 1000/100, wc -l pallets.csv ok`,
	"agent-logs/codex-js":                         `js finished "Noted.", 10/1, exec failed; make test failed; exec ok; edit ok, changed /srv/shop/LOG.md`,
	"agent-logs/codex-revert":                     `th finished "Two.", 1010/101, ls loaves ok, 1 taken back`,
	"agent-logs/codex-reviewer-denied.jsonl":      `rev finished "I could not.", rm -rf /srv/oven blocked by policy`,
	"agent-logs/codex-rollback":                   `parent finished "There are 40.", 1000/100, wc -l pallets.csv ok, 1 taken back`,
	"agent-logs/codex-script-still-running.jsonl": `cell finished "The rebuild has started.", exec unknown; wait unknown`,
	"agent-logs/codex-silent-failure.jsonl":       `old unknown ""`,
	"agent-logs/codex-zst": `old finished "Sorted.", 10/1
parent finished "There are 40.", 1000/100, wc -l pallets.csv ok`,
	"agent-logs/stream-clear.jsonl":            `s finished "All green.", 200/20, $0.02, make test ok`,
	"agent-logs/stream-injected.jsonl":         `s finished "All green.", 200/20, $0.02, make test ok`,
	"current-logs/cc-background-failed.jsonl":  `c8784b7a-7ee9-4880-ae3b-7a8d16d15b17 finished "Done.", 400/80, sleep 1; ls nope failed by policy; sleep 3 ok by policy`,
	"current-logs/cc-compact-record":           `fa1a8986-978d-4df7-95f4-233b0a81ea89 finished "Again done.", 400/80, echo again ok by policy`,
	"current-logs/cc-person-allowed.jsonl":     `43db6267-f36b-4c5f-8fc6-325424ed48c8 finished "Fine.", 200/40, touch ok-claude ok by person`,
	"current-logs/cc-person-denied.jsonl":      `8b7f9323-686e-4945-b8f7-b0e80f4f6d3c finished "ok after deny", 200/40, touch denied denied by person`,
	"current-logs/cc-refusal.jsonl":            `58ef42a9-fde5-4020-bdb2-b43abcf9c7ba refused "No.", 200/40`,
	"current-logs/cc-stopped-during-run.jsonl": `36ee8aa0-e37c-4bc3-8b9a-b006a31156bd interrupted "", 100/20, touch ck4.flag; sleep 30 interrupted`,
	"current-logs/cc-workflow":                 `ac4f8244-ace6-42cf-93af-29b75d67229b finished "Over.", 600/120, Workflow ok by policy; echo kid; sleep 3 ok by policy; write ok by policy, changed /home/dev/shop/kid.txt, thread sub-agent finished`,
	"current-logs/codex-dead-child":            `01a2c551-0876-7103-b8ea-1b11c5f8f0c3 finished "Again done.", spawn_agent ok; wait_agent unknown; exec unknown; exec ok, thread McClintock unknown`,
	"current-logs/codex-forked-child":          `01a2c551-299c-7b80-9a62-f1f984fe3310 finished "Parent done.", spawn_agent ok; wait_agent ok; exec ok; exec ok, thread Boole finished`,
	"current-logs/codex-script-guess.jsonl":    `01a2c54d-db07-7602-95f4-5bce92e0fdf9 finished "Multi done.", exec ok; exec ok; touch hidden ok`,
	"current-logs/codex-usage-record.jsonl":    `01a2c54f-2d3e-75a3-972f-61b56d68033f running "", 100/20, exec open`,
}

func TestLogsThatWereMisreadGiveTheirAnswers(t *testing.T) {
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			testkit.Equal(t, allTold(t, filepath.Join(logtest.Transcripts(t), "..", "cases", name)), want)
		})
	}
}
