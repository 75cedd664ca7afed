package agent

import (
	"slices"

	"porthole/app/session"
)

// mayControl reports whether the owner could hand control to v.
func (a *Agent) mayControl(v *viewer) bool {
	return a.switches.Control && v.link.Control && v.guest != nil && !v.waiting
}

// assignControl gives control to at most one viewer, and starts the sessions of those just approved.
func (a *Agent) assignControl() {
	a.gate.Hold(slices.ContainsFunc(a.viewers, func(v *viewer) bool { return v.waiting }))
	var controller *viewer
	for _, v := range a.viewers {
		if a.mayControl(v) && !v.barred && (controller == nil || v.turn > controller.turn) {
			controller = v
		}
	}
	// Control is taken before it is given, so that two never have it.
	for _, v := range a.viewers {
		if v != controller {
			a.permit(v, false)
		}
	}
	if controller != nil {
		a.permit(controller, true)
	}
}

func (a *Agent) permit(v *viewer, control bool) {
	// Without an injector the session is read-only. It keeps Control, by which it is told why.
	writes := control && a.injects
	permissions := session.Permissions{
		Control: control, Clipboard: writes && v.link.Clipboard, Files: writes && v.link.Files,
		// Until the owner allows control, a link that may control shows the screen and nothing more.
		Sound: v.link.Sound && (a.switches.Control || !v.link.Control),
	}
	if v.guest == nil || v.waiting || v.started && v.permissions == permissions {
		return
	}
	controlled := v.controls
	v.controls, v.permissions = control, permissions
	if v.started {
		v.guest.SetPermissions(permissions)
		if control != controlled {
			a.noteViewer(choose(control, "control", "view"), v)
		}
		return
	}
	v.guest.Admit(permissions)
	v.started = true
	v.visits++
	a.noteViewer(choose(v.visits > 1, "returned", "connected"), v)
}

func (a *Agent) giveControl(v *viewer) {
	a.lastTurn++
	v.turn, v.barred = a.lastTurn, false
	delete(a.barredUntil, v.link.ID)
}

// takeControl bars everyone who has a seat; otherwise control would just fall to the next of them.
func (a *Agent) takeControl() {
	for _, v := range a.viewers {
		v.barred = true
	}
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
