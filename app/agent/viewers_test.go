package agent

import (
	"strings"
	"testing"
	"time"

	"porthole/app/session"
)

func TestAViewerWaitsForTheOwnersAnswer(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		allowed, denied, ignored := f.visit(f.everyday(), "a"), f.visit(f.everyday(), "b"), f.visit(f.everyday(), "c")
		f.expect(allowed, "waiting")
		if phase := f.Status().Phase; phase != PhaseAsking {
			t.Errorf("the phase is %s", phase)
		}
		f.do(Action{Name: Allow, Viewer: 1})
		f.do(Action{Name: Deny, Viewer: 2})
		time.Sleep(121 * time.Second)
		f.expect(allowed, "viewing")
		f.expect(denied, session.Refused)
		f.expect(ignored, session.Unanswered)
		if _, err := f.Do(Action{Name: Allow, Viewer: 3}); err == nil {
			t.Error("a late answer was taken")
		}
	})
}

func TestAnApprovedTabGetsBackInForAWhileAndNobodyElseDoes(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		g := f.visit(f.everyday(), "tab")
		f.do(Action{Name: Allow, Viewer: 1})
		time.Sleep(time.Hour)
		f.lose(g)
		if s := f.Status(); len(s.Viewers) != 0 || len(s.Away) != 1 {
			t.Errorf("viewers %v, away %v", s.Viewers, s.Away)
		}
		f.expect(f.visit(f.everyday(), "another tab"), "waiting")
		f.expect(f.visit(f.newLink(Terms{}), "tab"), "waiting")

		time.Sleep(returnTime - time.Second)
		g = f.visit(f.everyday(), "tab")
		time.Sleep(time.Hour)
		f.expect(g, "viewing")

		f.lose(g)
		time.Sleep(returnTime)
		f.expect(f.visit(f.everyday(), "tab"), "waiting")
	})
}

func TestReconnectingIsNoWayAroundTheOwner(t *testing.T) {
	for name, actions := range map[string][]Action{
		"not yet answered": {},
		"denied":           {{Name: Deny, Viewer: 1}},
		"removed":          {{Name: Allow, Viewer: 1}, {Name: Remove, Viewer: 1}},
		"stopped":          {{Name: Allow, Viewer: 1}, {Name: Stop}, {Name: Resume}},
		"sharing off":      {{Name: Allow, Viewer: 1}, {Name: SetSharing}, {Name: SetSharing, On: true}},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(_ *testing.T, f fixture) {
				g := f.visit(f.everyday(), "tab")
				for _, action := range actions {
					f.do(action)
				}
				f.lose(g)
				f.expect(f.visit(f.everyday(), "tab"), "waiting")
			})
		})
	}
}

func TestNoSeatIsKeptAfterAGoodbyeAStopOrForATabWithoutAName(t *testing.T) {
	inBubble(t, func(_ *testing.T, f fixture) {
		for i, tab := range []string{"stopped", "", "goodbye"} {
			g := f.visit(f.everyday(), tab)
			f.do(Action{Name: Allow, Viewer: 2*i + 1})
			g.info.Left = tab == "goodbye"
			f.lose(g)
			if tab == "stopped" {
				f.do(Action{Name: Stop})
				f.do(Action{Name: Resume})
			}
			f.expect(f.visit(f.everyday(), tab), "waiting")
		}
	})
}

func TestOneApprovalNeverSeatsTwo(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		first := f.visit(f.everyday(), "tab")
		f.do(Action{Name: Allow, Viewer: 1})
		second := f.visit(f.everyday(), "tab")
		f.lose(first)
		f.expect(first, session.Replaced)
		f.expect(second, "viewing")
		if viewers := f.Status().Viewers; len(viewers) != 1 {
			t.Errorf("viewers: %v", viewers)
		}
	})
}

func TestASingleUseLinkBelongsToTheFirstViewerLetIn(t *testing.T) {
	inBubble(t, func(_ *testing.T, f fixture) {
		once := f.newLink(Terms{SingleUse: true})
		f.visit(once, "denied")
		f.do(Action{Name: Deny, Viewer: 1})
		chosen, rival := f.visit(once, "chosen"), f.visit(once, "rival")
		f.do(Action{Name: Allow, Viewer: 2})
		f.expect(rival, session.Used)

		f.lose(chosen)
		f.expect(f.visit(once, "late"), session.Used)
		chosen = f.visit(once, "chosen")
		f.expect(chosen, "viewing")

		f.lose(chosen)
		time.Sleep(returnTime)
		f.expect(f.visit(once, "chosen"), session.Used)
	})
}

func TestViewersPastTheLimitAreTurnedAwayAndSpendNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.Settings.MaxViewers = 1
		once := f.newLink(Terms{SingleUse: true, Unattended: true})
		first := f.visit(f.everyday(), "first")
		for range maxEvents {
			f.expect(f.visit(once, "second"), session.Full)
		}
		if events := f.Status().Events; len(events) != 3 {
			t.Errorf("events: %v", events)
		}
		f.lose(first)
		f.expect(f.visit(once, "second"), "viewing")
	})
}

func TestOneViewerControlsAndTheOwnerChoosesWhich(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		full, viewOnly := f.newLink(Terms{Control: true, Unattended: true}), f.newLink(Terms{Unattended: true})
		watcher, a, b := f.visit(viewOnly, "watcher"), f.visit(full, "a"), f.visit(full, "b")
		f.expect(a, "viewing")

		f.do(Action{Name: SetControl, On: true})
		f.expect(watcher, "viewing")
		f.expect(a, "controlling")
		f.expect(b, "viewing")
		if _, err := f.Do(Action{Name: GiveControl, Viewer: 1}); err == nil {
			t.Error("a view-only link was given control")
		}

		f.do(Action{Name: GiveControl, Viewer: 3})
		f.expect(a, "viewing")
		f.expect(b, "controlling")
		f.lose(b)
		f.expect(a, "controlling")
		b = f.visit(full, "b")
		f.expect(a, "viewing")
		f.expect(b, "controlling")

		f.do(Action{Name: TakeControl})
		f.expect(a, "viewing")
		f.expect(f.visit(full, "b"), "viewing")

		f.do(Action{Name: GiveControl, Viewer: 2})
		f.expect(a, "controlling")
		f.do(Action{Name: SetControl})
		f.expect(a, "viewing")
	})
}

func TestAViewersAccountOfItselfIsOneShortLine(t *testing.T) {
	name := describe(session.Info{Browser: "Fire\nfox\u202e", System: strings.Repeat("x", 500)})
	if want := "Firefox on " + strings.Repeat("x", 23) + "…"; name != want {
		t.Errorf("got %q", name)
	}
}

func TestANewTabDoesNotUndoTheTakingBackOfControl(t *testing.T) {
	inBubble(t, func(_ *testing.T, f fixture) {
		f.do(Action{Name: SetControl, On: true})
		open := f.newLink(Terms{Control: true, Unattended: true})
		g := f.visit(open, "first")
		f.do(Action{Name: TakeControl})
		for _, tab := range []string{"second", "", "third"} {
			g.info.Left = true
			f.lose(g)
			time.Sleep(returnTime - time.Second)
			g = f.visit(open, tab)
			f.expect(g, "viewing")
		}
		f.do(Action{Name: Remove, Viewer: f.Status().Viewers[0].ID})
		g = f.visit(open, "third")
		f.expect(g, "viewing")
		// The owner may be far away by now, and need the link.
		f.lose(g)
		time.Sleep(returnTime)
		f.expect(f.visit(open, "later"), "controlling")
	})
}
