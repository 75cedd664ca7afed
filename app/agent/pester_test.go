package agent

import (
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"porthole/app/session"
)

func TestALinkWhoseRequestsComeToNothingRestsLongerEachTime(t *testing.T) {
	for name, fail := range map[string]func(fixture, *fakeGuest){
		"denied":     func(f fixture, _ *fakeGuest) { f.do(Action{Name: Deny, Viewer: f.Status().Viewers[0].ID}) },
		"given up":   fixture.lose,
		"unanswered": func(fixture, *fakeGuest) { time.Sleep(2 * time.Minute); synctest.Wait() },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f fixture) {
				var rests []int
				for rested := 0; len(rests) < 9; {
					g := f.visit(f.everyday(), "")
					if f.told(g) == session.TooOften {
						time.Sleep(time.Minute)
						rested++
						continue
					}
					fail(f, g)
					rests, rested = append(rests, rested), 0
				}
				if want := []int{0, 0, 0, 1, 2, 4, 8, 16, 16}; !slices.Equal(rests, want) {
					t.Errorf("the requests came after rests of %v minutes, want %v", rests, want)
				}
				time.Sleep(forgiveTime + time.Second)
				fail(f, f.visit(f.everyday(), ""))
				f.expect(f.visit(f.everyday(), ""), "waiting")
			})
		})
	}
}

func TestARestKeepsOutOnlyTheLinksNewcomersAndAnApprovalEndsIt(t *testing.T) {
	inBubble(t, func(_ *testing.T, f fixture) {
		admitted := f.visit(f.everyday(), "admitted")
		f.do(Action{Name: Allow, Viewer: 1})
		f.lose(admitted)
		f.visit(f.everyday(), "patient")
		for range freeRequests + 1 {
			f.lose(f.visit(f.everyday(), "pest"))
		}
		f.expect(f.visit(f.everyday(), "pest"), session.TooOften)
		f.expect(f.visit(f.everyday(), "admitted"), "viewing")
		f.expect(f.visit(f.newLink(Terms{}), "other"), "waiting")
		f.do(Action{Name: Allow, Viewer: 2})
		f.expect(f.visit(f.everyday(), "friend"), "waiting")
	})
}

func TestThoseTurnedAwayCannotFloodTheLogByTakingTurns(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.Settings.MaxViewers = 1
		spent := f.newLink(Terms{SingleUse: true, Unattended: true})
		f.visit(spent, "first")
		before := len(f.Status().Events)
		for i := range maxEvents {
			f.expect(f.visit(spent, strconv.Itoa(i)), session.Used)
			f.expect(f.visit(f.everyday(), strconv.Itoa(i)), session.Full)
		}
		if events := f.Status().Events[before:]; len(events) != 2 {
			t.Errorf("events: %v", events)
		}
	})
}
