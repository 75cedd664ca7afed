package e2e

import (
	"image"
	"testing"

	"porthole/build/rig"
)

func TestViewerPixelsFollowTheHost(t *testing.T) {
	t.Parallel()
	c := newComputer(t, 701, 453) // neither side is a whole number of tiles
	c.serve("--unattended")
	v := visit(t, c.link)
	for range 3 {
		v.follows(c)
	}
	terminal := c.OpenTerminal()
	c.Run("xdotool", "type", "A real program's text")
	rig.Eventually(t, "the text", func() bool { return terminal.Text() == "A real program's text" })
	rig.EventuallyNil(t, func() error { return v.differs(c) })
	if s := c.status(); s.Sent == 0 || len(s.Viewers) != 1 {
		t.Errorf("the status is %+v", s)
	}
}

func TestStalledLinkDropsPacketsAndThePictureHeals(t *testing.T) {
	t.Parallel()
	c := share(t, "--unattended")
	link := rig.StartProxy(t, c.address())
	v := visit(t, link.Via(c.link))
	v.follows(c)

	link.Stall()
	before := c.status().Dropped
	rig.Eventually(t, "the dropped counter to move", func() bool {
		c.repaint()
		return c.status().Dropped > before
	})
	link.Resume()
	// The screen is still from here on, so nothing but the healing can bring it.
	rig.EventuallyNil(t, func() error { return v.differs(c) })
}

func TestNewResolutionShowsAndClicksLand(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	v := visit(t, c.link)
	v.follows(c)
	for _, size := range []image.Point{{X: 500, Y: 300}, {X: 640, Y: 480}} {
		c.Resize(size.X, size.Y)
		v.follows(c)
		v.controls(c, size.Sub(image.Pt(1, 1)))
	}
}

func TestSessionOutlivesARestartOfTheXServer(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	v := visit(t, c.link)
	v.follows(c)

	c.Server.Stop()
	v.WaitFor(`document.getElementById('notice').checkVisibility()`)
	c.Restart(600, 400)
	c.window = c.OpenWindow(c.Pixels().Bounds())
	v.follows(c)
	v.controls(c, image.Pt(590, 390))
}
