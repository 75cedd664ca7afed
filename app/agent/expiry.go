package agent

import (
	"context"
	"time"

	"porthole/app/session"
)

// expire ends the links and seats whose time is up. Every change begins with it, so nothing
// depends on a timer having fired.
func (a *Agent) expire() {
	due := func(deadline time.Time) bool { return !deadline.IsZero() && !now().Before(deadline) }
	for _, l := range a.links() {
		if due(l.Expires) {
			a.note("event.link.expired", "link", l.Name)
			a.dropLink(l.ID, session.Expired)
		}
	}
	a.dismissWhere(func(v *viewer) bool { return due(v.deadline) }, session.Unanswered)
}

// clockCheck bounds how late an expiry is after the computer slept or its clock was set.
const clockCheck = time.Minute

// keepTime makes a change at each deadline.
func (a *Agent) keepTime(ctx context.Context) {
	for ctx.Err() == nil {
		var next time.Time
		var alarm <-chan time.Time
		changed := a.look(func() { next = a.nextDeadline() })
		if !next.IsZero() {
			alarm = time.After(min(time.Until(next), clockCheck))
		}
		select {
		case <-alarm:
			a.change(func() {})
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (a *Agent) nextDeadline() (next time.Time) {
	consider := func(deadline time.Time) {
		if !deadline.IsZero() && (next.IsZero() || deadline.Before(next)) {
			next = deadline
		}
	}
	for _, l := range a.stored.Links {
		consider(l.Expires)
	}
	for _, v := range a.viewers {
		consider(v.deadline)
	}
	return next
}
