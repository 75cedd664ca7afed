package status

import (
	"context"
	"net/http"
	"runtime"
)

// Vitals are the signs of a leak that cannot be seen from outside the process.
type Vitals struct {
	Goroutines int    `json:"goroutines"`
	Heap       uint64 `json:"heap"` // bytes in use after a collection
}

func readVitals() Vitals {
	runtime.GC()
	runtime.GC() // pools outlive one collection
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return Vitals{runtime.NumGoroutine(), memory.HeapAlloc}
}

// Vitals returns the agent's.
func (c Client) Vitals(ctx context.Context) (vitals Vitals, err error) {
	err = c.call(ctx, http.MethodGet, "vitals", nil, &vitals)
	return vitals, err
}
