package session

import (
	"time"

	"porthole/pipeline/wake"
)

// TCP sends a lost packet again as soon as three later ones have arrived, and otherwise only after two round trips or more.
// So on a link that loses packets, a lone update is followed by three empty records, far enough apart to travel singly.
// assets/viewer/nudger.js does the same for keys and clicks.
const (
	nudgeCount = 3
	nudgeGap   = time.Millisecond
)

// nudges are those that the sender still owes.
type nudges struct {
	left int
	due  time.Time
}

func (w *sender) oweNudges(count int) {
	if w.nudges = (nudges{count, time.Now().Add(nudgeGap)}); count > 0 {
		time.AfterFunc(nudgeGap, func() { wake.Up(w.more) })
	}
}

func (w *sender) sendNudge() bool {
	if w.nudges.left == 0 || time.Now().Before(w.nudges.due) {
		return false
	}
	w.write(kindNudge, nil)
	w.oweNudges(w.nudges.left - 1)
	return true
}
