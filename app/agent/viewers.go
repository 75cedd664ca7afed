package agent

import (
	"crypto/subtle"
	"slices"
	"time"

	"porthole/app/messages"
	"porthole/app/secure"
	"porthole/app/session"
)

// returnTime is how long the seat of a viewer who lost the connection is kept: time enough to
// change networks or for a relay to restart, and too little to come back unasked another day.
const returnTime = 2 * time.Minute

// guest is a viewer's session. None of its methods blocks.
type guest interface {
	Admit(session.Permissions)
	SetPermissions(session.Permissions)
	End(session.Reason)
	Info() session.Info
}

// viewer is a seat. It belongs to one browser tab, and can outlast that tab's connections.
type viewer struct {
	id      int
	link    link
	tab     string // a secret that the tab made up, and repeats when it reconnects
	name    string
	address string
	since   time.Time

	guest    guest // nil while the viewer is away
	waiting  bool
	deadline time.Time // when a waiting or away viewer loses the seat

	dismissal session.Reason // why the seat was taken away

	turn        int  // of those who may control, the highest turn does; the oldest seat wins a tie
	barred      bool // the owner took control back
	controls    bool
	permissions session.Permissions // as its session was last told
	started     bool                // this connection has been admitted
	visits      int                 // how many connections have been
}

// arrive seats a viewer who has proved that they hold secret, or ends their session.
func (a *Agent) arrive(g guest, secret secure.Secret, address string) {
	links := a.links()
	at := slices.IndexFunc(links, func(l link) bool { return l.Secret == secret })
	switch {
	case !a.open():
		g.End(a.whyClosed())
		return
	case at < 0: // It was revoked during the handshake.
		g.End(session.Revoked)
		return
	}
	info := g.Info()
	v := &viewer{link: links[at], tab: info.Tab, name: describe(info), address: messages.Printable(address), since: now(), guest: g}
	seat := a.seatOf(v)
	if !info.Again {
		a.sentAway = slices.DeleteFunc(a.sentAway, v.sameTab)
	}
	switch earlier := slices.IndexFunc(a.sentAway, v.sameTab); {
	case earlier >= 0:
		g.End(a.sentAway[earlier].dismissal)
	case seat == nil && v.link.Used:
		a.turnAway(v, session.Used)
	case seat == nil && a.pestering[v.link.ID].resting():
		a.turnAway(v, session.TooOften)
	case (seat == nil || seat.guest == nil) && a.present() >= a.Settings.MaxViewers:
		a.turnAway(v, session.Full)
	case seat != nil:
		a.reseat(seat, v)
	default:
		a.seat(v)
	}
}

func (v *viewer) sameTab(other *viewer) bool {
	return v.link.ID == other.link.ID && v.tab != "" && subtle.ConstantTimeCompare([]byte(v.tab), []byte(other.tab)) == 1
}

func (a *Agent) seatOf(newcomer *viewer) *viewer {
	for _, v := range a.viewers {
		if v.sameTab(newcomer) {
			return v
		}
	}
	return nil
}

func (a *Agent) seat(v *viewer) {
	a.lastSeat++
	v.id = a.lastSeat
	a.viewers = append(a.viewers, v)
	if v.link.Unattended {
		// Otherwise a new tab would undo "Take back control" unasked.
		v.barred = now().Before(a.barredUntil[v.link.ID]) ||
			slices.ContainsFunc(a.viewers, func(other *viewer) bool { return other.barred && other.link.ID == v.link.ID })
		a.approve(v)
		return
	}
	v.waiting, v.deadline = true, now().Add(time.Duration(a.Settings.ApprovalSeconds)*time.Second)
	a.noteViewer("asked", v)
}

// reseat gives a seat to its tab's new connection. The old one goes, so passing the tab's secret
// around never makes two viewers of one approval.
func (a *Agent) reseat(seat, newcomer *viewer) {
	if seat.guest != nil {
		a.release(seat, session.Replaced)
	}
	seat.guest, seat.address = newcomer.guest, newcomer.address
	if !seat.waiting {
		seat.deadline = time.Time{}
	}
}

// approve lets a viewer in. Its session starts in assignControl, which knows its permissions.
func (a *Agent) approve(v *viewer) {
	v.waiting, v.deadline = false, time.Time{}
	delete(a.pestering, v.link.ID)
	if v.link.SingleUse {
		a.spend(v.link.ID)
	}
}

// depart is told of every session that has ended. If the owner did not end it, the seat is kept.
func (a *Agent) depart(g guest) {
	at := slices.IndexFunc(a.viewers, func(v *viewer) bool { return v.guest == g })
	if at < 0 {
		return
	}
	v := a.viewers[at]
	a.noteViewer("left", v)
	if v.waiting {
		a.requestFailed(v.link.ID)
	}
	// A reload says goodbye too, and must not cost a single-use link's viewer their only way in.
	done := g.Info().Left && !v.link.SingleUse || v.tab == ""
	a.vacate(v)
	v.deadline = now().Add(returnTime)
	if done || v.waiting || len(a.viewers)-a.present() > maxAway {
		a.viewers = slices.Delete(a.viewers, at, at+1)
	}
}

const maxAway = 64

// release ends a seat's connection.
func (a *Agent) release(v *viewer, reason session.Reason) {
	v.guest.End(reason)
	a.vacate(v)
}

func (a *Agent) vacate(v *viewer) {
	a.past.add(v.guest.Info())
	if v.barred {
		a.barredUntil[v.link.ID] = now().Add(returnTime)
	}
	v.guest, v.controls, v.started = nil, false, false
}

// dismiss ends a viewer's session and takes the seat away.
func (a *Agent) dismiss(v *viewer, reason session.Reason) {
	if v.waiting && (reason == session.Refused || reason == session.Unanswered) {
		a.requestFailed(v.link.ID)
	}
	if v.dismissal = reason; reason == session.Removed || reason == session.Stopped {
		a.sentAway = append(a.sentAway[max(0, len(a.sentAway)-maxAway+1):], v)
	}
	if v.guest != nil {
		a.noteViewer(endingEvent(reason), v)
		a.release(v, reason)
	}
	a.viewers = slices.DeleteFunc(a.viewers, func(other *viewer) bool { return other == v })
}

func (a *Agent) dismissWhere(chosen func(*viewer) bool, reason session.Reason) {
	for _, v := range slices.Clone(a.viewers) {
		if chosen(v) {
			a.dismiss(v, reason)
		}
	}
}

func (a *Agent) dismissAll(reason session.Reason) {
	a.dismissWhere(func(*viewer) bool { return true }, reason)
}

func (a *Agent) present() (count int) {
	for _, v := range a.viewers {
		if v.guest != nil {
			count++
		}
	}
	return count
}

func (a *Agent) whyClosed() session.Reason {
	switch {
	case a.stored.Stopped:
		return session.Stopped
	case a.quitting:
		return session.ShutDown
	}
	return session.SharingOff
}

func endingEvent(reason session.Reason) string {
	if event, ok := map[session.Reason]string{
		session.Refused: "denied", session.Unanswered: "unanswered", session.Removed: "removed",
		session.Used: "used", session.Full: "full", session.TooOften: "too-often",
	}[reason]; ok {
		return event
	}
	return "ended"
}

// describe names a viewer by its own account, cut short so that it cannot crowd out the owner's choices.
func describe(info session.Info) string {
	browser, system := messages.Shorten(messages.Printable(info.Browser), 24), messages.Shorten(messages.Printable(info.System), 24)
	if browser == "" {
		browser = messages.Say("viewer.unknown")
	}
	if system == "" {
		return browser
	}
	return messages.Say("viewer.name", "browser", browser, "system", system)
}
