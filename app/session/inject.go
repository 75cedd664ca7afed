package session

import (
	"image"

	"golang.org/x/time/rate"

	"porthole/app/input"
)

// actionBacklog is how much input may wait behind a long text before the receiver waits too.
const actionBacklog = 256

// Actions a second: several times what a browser makes, and too few for a flood to keep the agent and
// the desktop so busy that the owner's stop waits for its turn on the processor.
const actionRate, actionBurst = 2000, 32

// inject plays the viewer's input in order. It has a goroutine of its own so that a slow desktop
// does not hold up acknowledgements, and a stuck link does not hold up releasing keys.
func (s *Session) inject() {
	defer s.hand.Close()
	gateChanged := s.Gate.Changed()
	pace := rate.NewLimiter(actionRate, actionBurst)
	for s.ending.Err() == nil {
		select {
		case a := <-s.actions:
			s.play(a)
			_ = pace.Wait(s.ending) // fails only as the session ends
		case <-s.letGo:
			s.hand.LetGo()
		case <-gateChanged:
			if gateChanged = s.Gate.Changed(); s.Gate.State().Mode != input.Live {
				s.hand.LetGo()
			}
		case <-s.ending.Done():
		}
	}
}

func (s *Session) play(a action) {
	if member := s.member.Load(); member != nil && (a.kind == kindKeyDown || a.buttons != 0) && s.hand.Live() {
		member.Acted()
	}
	switch a.kind {
	case kindPiece:
		s.paste(a.content)
	case kindKeyDown:
		s.hand.Press(s.ending, a.key)
	case kindKeyUp:
		s.hand.Release(a.key.Code)
	case kindText:
		s.hand.Type(s.ending, a.text)
	case kindPoint:
		if feed := s.feed.Load(); feed != nil {
			if area := feed.Scene().Area; !area.Empty() {
				s.hand.Point(area.Min.Add(image.Pt(min(a.xy.X, area.Dx()-1), min(a.xy.Y, area.Dy()-1))), a.buttons)
			}
		}
	case kindScroll:
		s.hand.Scroll(a.xy)
	case kindLetGo:
		s.hand.LetGo()
	}
}
