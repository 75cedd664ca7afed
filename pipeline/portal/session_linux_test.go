package portal

import (
	"errors"
	"fmt"
	"image"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"

	"porthole/app/config"
	"porthole/build/rig"
)

// lockScreen stands in for that of GNOME's shell, which mutter alone lacks.
type lockScreen struct{ atomic.Bool }

func (l *lockScreen) GetActive() (bool, *dbus.Error) { return l.Load(), nil }

func TestAGrantOutlastsTheLockScreenButNotTheOwnersStop(t *testing.T) {
	gnome := rig.StartGnome(t, image.Pt(640, 480))
	gnome.Enter(t)
	window := gnome.OpenSurface()
	window.WaitFocus(true)
	var lock lockScreen
	rig.Check(t, "exporting", gnome.Bus.Export(&lock, "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"))
	_, err := gnome.Bus.RequestName("org.gnome.ScreenSaver", 0)
	rig.Check(t, "naming", err)
	RememberIn(config.Folder(t.TempDir()))
	defer func() {
		RememberIn(nil)
		Screen.Forgive()
	}()

	var session *Session
	askUntil := func(wanted func(error) bool) {
		t.Helper()
		rig.EventuallyNil(t, func() (err error) {
			if session, err = Screen.Ask(); !wanted(err) {
				return fmt.Errorf("the answer is %w", err)
			}
			return nil
		})
	}
	granted := func(err error) bool { return err == nil }
	closeInDesktop := func() {
		t.Helper()
		gnome.EndSharing()
		rig.Eventually(t, "the session to end", func() bool { return session.Err() != nil })
		session.Release()
	}

	askUntil(func(error) bool { focused, _ := window.Focus(); return !focused })
	gnome.Answer(window, rig.FirstMonitor, rig.ShareButton)
	askUntil(granted)
	lock.Store(true)
	closeInDesktop()
	askUntil(func(err error) bool { return errors.Is(err, errLocked) })
	lock.Store(false)
	askUntil(granted)

	closeInDesktop()
	askUntil(func(err error) bool { return errors.As(err, new(refusalError)) })
	if memory, err := Screen.Check(t.Context()); memory != AsksOnce || err != nil {
		t.Errorf("the grant is still remembered: %v, %v", memory, err)
	}
}
