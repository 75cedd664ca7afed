package workers_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"porthole/pipeline/workers"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestTwentyWorkersServeTenThousandRequestsThroughPanicsAndReuse(t *testing.T) {
	const size, rounds, perRound = 20, 2, 5000
	var served, running, most atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served.Add(1)
		fmt.Fprint(w, "echo ", r.URL.RawQuery)
	}))
	defer server.Close()
	client := server.Client()
	client.Transport.(*http.Transport).MaxIdleConnsPerHost = size
	fetch := func(n int) (string, error) {
		defer running.Add(-1)
		for now, seen := running.Add(1), most.Load(); now > seen && !most.CompareAndSwap(seen, now); {
			seen = most.Load()
		}
		response, err := client.Get(server.URL + "?" + strconv.Itoa(n))
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if n%100 == 0 {
			panic(n)
		}
		return string(body), err
	}

	pool := workers.New(size, 50)
	defer pool.Close()
	for round := range rounds {
		jobs := make([]*workers.Job[string], perRound)
		for n := range jobs {
			jobs[n] = workers.Go(pool, func() (string, error) { return fetch(n) })
		}
		pool.Wait()
		if got, want := served.Load(), int64((round+1)*perRound); got != want {
			t.Fatalf("Wait returned after %d requests of %d", got, want)
		}
		for n, job := range jobs {
			body, err := job.Wait()
			if p, ok := errors.AsType[*workers.PanicError](err); n%100 == 0 && (!ok || p.Value != n) {
				t.Fatalf("job %d panicked, but gave %v", n, err)
			} else if n%100 != 0 && (err != nil || body != "echo "+strconv.Itoa(n)) {
				t.Fatalf("job %d gave %q, %v", n, body, err)
			}
		}
	}
	if most.Load() > size {
		t.Errorf("%d jobs ran at once", most.Load())
	}
}

func TestFullQueueBlocksAndCloseDrains(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := workers.New(2, 3)
		var queued, done atomic.Int32
		go func() {
			for range 6 {
				workers.Go(pool, func() (int32, error) {
					time.Sleep(time.Second)
					return done.Add(1), nil
				})
				queued.Add(1)
			}
		}()
		synctest.Wait()
		if queued.Load() != 5 {
			t.Errorf("2 workers and a queue of 3 took %d jobs", queued.Load())
		}
		start := time.Now()
		pool.Close()
		if done.Load() != 6 || time.Since(start) != 3*time.Second {
			t.Errorf("Close returned after %d jobs and %v; want 6 and no idle time", done.Load(), time.Since(start))
		}
		if _, err := workers.Go(pool, func() (int, error) { return 1, nil }).Wait(); !errors.Is(err, workers.ErrClosed) {
			t.Errorf("a closed pool answered %v", err)
		}
	})
}
