package session

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAFloodOfInputIsHeldBackInTheLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := alone(t)
		v.greet()
		v.next(kindState)
		v.Admit(Permissions{Control: true})
		start := time.Now()
		for range actionBacklog + actionBurst + actionRate {
			v.press("KeyA")
		}
		if took := time.Since(start).Round(100 * time.Millisecond); took != time.Second {
			t.Errorf("a second's worth of input was taken in %v", took)
		}
	})
}

func TestAFloodIsNotDrainedAtFullSpeedOnceTheSessionHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := alone(t)
		v.greet()
		v.next(kindState)
		v.End(Stopped)
		start := time.Now()
		for range actionRate / 10 {
			v.press("KeyA")
		}
		if took := time.Since(start).Round(20 * time.Millisecond); took != 100*time.Millisecond {
			t.Errorf("a tenth of a second's worth was dropped in %v", took)
		}
	})
}
