package ui

import tea "github.com/charmbracelet/bubbletea"

// framesPerSecond keeps the wait for the next paint to 11 ms. Each tick costs a little even when idle, so it is no higher.
const framesPerSecond = 90

// newFrame carries a frame that has been drawn already.
type newFrame string

// skipSameFrame is Bubble Tea's filter. It runs our own messages, and ends the turn there if the frame has not changed.
// Bubble Tea would otherwise copy and compare that frame on every tick, for as long as the board is idle.
func (a *app) skipSameFrame(_ tea.Model, msg tea.Msg) tea.Msg {
	work, isOurs := msg.(onLoop)
	if !isOurs {
		return msg
	}
	a.root.Do(work)
	if frame := a.draw(); frame != a.lastFrame {
		return newFrame(frame)
	}
	return tea.BatchMsg{a.takeCommands()}
}

func (a *app) draw() string { return a.theme.Paint(a.root.View()) }

func (a *app) View() string {
	if !a.drawn {
		a.lastFrame = a.draw()
	}
	return a.lastFrame
}
