package tray

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"fyne.io/systray"

	"porthole/app/agent"
	"porthole/app/messages"
	"porthole/assets"
)

// menu keeps the real menu equal to layout's.
type menu struct {
	items []*item // one for each entry
}

type item struct {
	real  *systray.MenuItem // nil for a separator
	shown atomic.Pointer[entry]
}

// buildMenu has listen start on each item before it shows.
func buildMenu(entries []entry, listen func(*item)) *menu {
	m := &menu{}
	var parent *systray.MenuItem
	for _, e := range entries {
		it := &item{}
		switch {
		case e.kind == separator:
			systray.AddSeparator()
		case e.kind == checkbox:
			it.real = systray.AddMenuItemCheckbox("", "", false)
		case e.inSubmenu:
			it.real = parent.AddSubMenuItem("", "")
		default:
			it.real = systray.AddMenuItem("", "")
			parent = it.real
		}
		if m.items = append(m.items, it); it.real != nil {
			listen(it)
		}
	}
	// Only now, since on Windows a hidden item cannot be given a submenu.
	for i, e := range entries {
		m.items[i].show(e)
	}
	return m
}

func (m *menu) run(ctx context.Context, t *tray) {
	var parts sync.WaitGroup
	defer parts.Wait()
	phases := make(chan agent.Phase)
	defer close(phases)
	parts.Go(func() { t.keepIcon(phases) })
	for status := range t.Agent.Watch(ctx) {
		phases <- status.Phase
		for i, e := range layout(status) {
			m.items[i].show(e)
		}
	}
}

// iconRepeat is when a new icon is sent once more. One that is sent while the library or the panel
// is still setting up gets lost, and the icon must never go on showing a state that has passed.
const iconRepeat = time.Second

func (t *tray) keepIcon(phases <-chan agent.Phase) {
	var shown agent.Phase
	var repeat <-chan time.Time
	for {
		select {
		case phase, open := <-phases:
			if !open {
				return
			}
			if phase == shown {
				continue
			}
			shown, repeat = phase, time.After(iconRepeat)
		case <-repeat:
		}
		t.drawIcon(shown)
	}
}

func (t *tray) drawIcon(phase agent.Phase) {
	defer func() {
		// The library panics once the session bus has gone. The agent must outlive that.
		if cause := recover(); cause != nil {
			t.Log.Debug("cannot draw the tray icon", "cause", cause)
		}
	}()
	systray.SetIcon(icon(string(phase)))
	systray.SetTooltip(messages.Say("tray.tooltip", "headline", messages.Say("phase."+string(phase))))
}

func iconPNG(name string) []byte {
	picture, _ := assets.Icons.ReadFile("icons/" + name + ".png") // A test sees that each exists.
	return picture
}

func (it *item) listen(ctx context.Context, t *tray) {
	for {
		select {
		case <-it.real.ClickedCh:
			if shown := it.shown.Load(); shown != nil && shown.label != "" {
				t.carryOut(ctx, shown.command)
			}
		case <-ctx.Done():
			return
		}
	}
}

// show sends only what changed, since each call makes the panel fetch the whole menu.
func (it *item) show(e entry) {
	old := it.shown.Swap(&e)
	if it.real == nil || old != nil && *old == e {
		return
	}
	if old == nil {
		old = &entry{label: " ", kind: submenu} // as the library makes them: visible and enabled
	}
	if e.label != old.label {
		it.real.SetTitle(literalLabel(e.label))
	}
	if e.icon != old.icon {
		it.real.SetIcon(menuIcon(e.icon))
	}
	follow(old.checked, e.checked, it.real.Check, it.real.Uncheck)
	follow(old.enabled(), e.enabled(), it.real.Enable, it.real.Disable)
	// On Windows each of the calls above brings a hidden item back.
	follow(old.label != "" || e.label == "" && runtime.GOOS == "windows", e.label != "", it.real.Show, it.real.Hide)
}

func (e *entry) enabled() bool { return e.kind == submenu || e.command != command{} }

func follow(was, is bool, on, off func()) {
	if is && !was {
		on()
	} else if was && !is {
		off()
	}
}
