package main

import "blaiseboard/internal/setup/discovery"

// checkConfinement says, for each runner on this machine, whether its agents can reach the product's own files.
func (k *checkup) checkConfinement() {
	runners, _ := discovery.Find() // Finding the sources has warned of any failure.
	for _, runner := range runners {
		subject := "agents of " + runner.Name
		switch runner.Confinement {
		case discovery.InContainer:
			k.pass(subject, "they run in containers, and reach only what is mounted there")
		case discovery.FilesHidden:
			k.pass(subject, "your rules, tokens and state are hidden from them")
		default:
			k.note(subject, "they are not served your rules, tokens or state, but a command that you allow can reach them",
				"Add the plug blaise:hide (Linux; it turns sudo off for agents) or blaise:docker to blaise.yml.")
		}
	}
}
