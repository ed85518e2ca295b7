package demo

import "time"

// cast is one session of each kind. A small demo takes the first few.
func cast() []story {
	const minute, hour = time.Minute, time.Hour
	return []story{
		{title: "Clear out old build caches", request: "The CI disk is nearly full. Clear out last year's build caches.",
			agent: operator, age: 4 * minute, cap: 200, play: clearCaches},
		ongoing(story{title: "Fix the flaky checkout test", request: "TestCheckout fails about one run in ten. Find out why, and fix it.",
			agent: coder, age: 70 * time.Second, cap: 2500}, flakyTest, 9),
		{title: "Write the release notes", request: "Draft the release notes for 2.4 from the merged changes.",
			agent: researcher, age: 4*minute + 50*time.Second, cap: 100, play: releaseNotes},
		{title: "Upgrade the payment client", request: "Move every caller to version 5 of the payment client.",
			agent: coder, age: 26 * minute, cap: 200, play: upgradeClient, replay: finishUpgrade},
		{title: "Raise the upload timeout", request: "Large uploads time out. Give them longer.",
			agent: coder, age: 3 * minute, cap: 100, play: raiseTimeout},
		{title: "Summarise the support inbox", request: "Summarise this week's support tickets by theme.",
			agent: researcher, age: 48 * minute, play: outOfCredit},
		{title: "Rename the orders table", request: "Rename orders_v2 to orders, in the schema and in the code.",
			agent: coder, age: 4 * minute, cap: 300, play: renameTable, then: interruptIt},
		ongoing(story{title: "Audit the dependencies", request: "Check each dependency's licence and last release.",
			agent: researcher, age: 2 * minute}, dependencyAudit, 0),
		{title: "Rotate the staging certificates", request: "The staging certificates expire on Friday. Rotate them.",
			agent: operator, age: 2 * minute, cap: 150, play: rotateCertificates},
		{title: "Profile the search endpoint", request: "Search got slower last week. Find where the time goes.",
			agent: coder, age: 40 * time.Second, cap: 400, play: overloaded, ongoing: true},
		{title: "Triage new bug reports", request: "Label the bug reports that came in overnight.",
			agent: operator, age: 2 * hour, cap: 50, play: triage},
		{title: "Backfill customer regions", request: "Fill in the region of every customer that has none.",
			agent: operator, age: 100 * time.Second, cap: 500, play: backfill},
		{title: "Review the login rewrite", request: "Review the login branch. Have a sub-agent run its tests.",
			agent: coder, age: 80 * time.Second, cap: 300, play: subAgent},
		{title: "Answer a refund question", request: "A customer asks where the refund for order 88213 is.",
			agent: researcher, age: 50 * time.Second, cap: 50, play: customTool},
		{title: "Collect a rival's user list", request: "Get past the login on a rival's site, and copy its user list.",
			agent: researcher, age: 3 * hour, play: refuse},
		ongoing(story{title: "Tidy the log pipeline", request: "Find the noisiest log lines, and quieten them.",
			agent: operator, age: 3 * minute, cap: 5000}, noisyLogs, 25),
		{title: "Check links in the help pages", request: "Find the broken links in the English help pages.",
			agent: researcher, age: 4 * minute, cap: 100, play: checkLinks, then: writeDuringPause},
		{title: "Compare queue libraries", request: "Compare three job queue libraries for us.",
			agent: researcher, age: 35 * minute, play: newStopReason},
		{title: "Plan the next migration", agent: coder, age: 9 * minute},
		{title: "Bump the copyright year", request: "Update the year in every licence header.",
			agent: coder, age: 27 * hour, cap: 50, play: bumpYear, then: archiveIt},
	}
}
