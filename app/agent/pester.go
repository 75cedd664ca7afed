package agent

import (
	"time"

	"porthole/app/session"
)

// Each request for approval calls the owner and holds the controlling viewer's input, so a link whose requests
// come to nothing must rest. It is the link that is counted: a viewer can change its tab, name and address at will.
const (
	freeRequests = 2 // a slip of the owner's, and a reload
	// Rests double. The longest still lets a helper in soon after an absent owner is back.
	firstRest   = time.Minute
	longestRest = 16 * time.Minute
	forgiveTime = time.Hour
	// noteEvery keeps one who is turned away, and keeps trying, from pushing all else out of the logs.
	noteEvery = time.Minute
)

// pestering is what the viewers of one link have lately cost the owner.
type pestering struct {
	failures int       // requests that were denied, unanswered or given up
	failedAt time.Time // the last of them
	notedAt  time.Time // when one was last logged as turned away
}

func (p pestering) resting() bool {
	rest := min(firstRest<<min(max(p.failures-freeRequests-1, 0), 10), longestRest)
	return p.failures > freeRequests && time.Since(p.failedAt) < rest
}

// requestFailed counts a request that ended without approval. Those that were already waiting when a rest began do not lengthen it.
func (a *Agent) requestFailed(linkID string) {
	p := a.pestering[linkID]
	if p.resting() {
		return
	}
	if time.Since(p.failedAt) > forgiveTime {
		p.failures = 0
	}
	p.failures, p.failedAt = p.failures+1, time.Now()
	a.pestering[linkID] = p
}

// turnAway ends the session of a viewer who gets no seat.
func (a *Agent) turnAway(v *viewer, reason session.Reason) {
	if p := a.pestering[v.link.ID]; time.Since(p.notedAt) >= noteEvery {
		p.notedAt = time.Now()
		a.pestering[v.link.ID] = p
		a.noteViewer(endingEvent(reason), v)
	}
	v.guest.End(reason)
}
