// Package workers runs functions on a fixed set of goroutines.
//
//	pool := workers.New(4, 16)
//	defer pool.Close()
//	job := workers.Go(pool, func() (int, error) { return 6 * 7, nil })
//	answer, err := job.Wait()
package workers

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
)

// ErrClosed is the result of a job given to a closed pool.
var ErrClosed = errors.New("the worker pool is closed")

// Pool is safe for concurrent use. A job must not wait for another job of the same pool.
type Pool struct {
	queue   chan func()
	workers sync.WaitGroup

	mu         sync.Mutex
	idle       sync.Cond
	unfinished int
	closed     bool
}

// New starts n workers, at least one. Up to queued jobs wait for them; then Go blocks.
func New(n, queued int) *Pool {
	p := &Pool{queue: make(chan func(), queued)}
	p.idle.L = &p.mu
	for range max(n, 1) {
		p.workers.Go(func() {
			for job := range p.queue {
				job()
				p.mu.Lock()
				if p.unfinished--; p.unfinished == 0 {
					p.idle.Broadcast()
				}
				p.mu.Unlock()
			}
		})
	}
	return p
}

// Job is a result to come.
type Job[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// Wait returns what the job's function returned, or a *PanicError.
func (j *Job[T]) Wait() (T, error) {
	<-j.done
	return j.value, j.err
}

// Go queues f.
func Go[T any](p *Pool, f func() (T, error)) *Job[T] {
	j := &Job[T]{done: make(chan struct{})}
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		j.err = ErrClosed
		close(j.done)
		return j
	}
	p.unfinished++
	p.mu.Unlock()
	p.queue <- func() {
		defer close(j.done)
		defer Recover(&j.err)
		j.value, j.err = f()
	}
	return j
}

// Wait returns once no job is queued or running. The pool stays usable.
func (p *Pool) Wait() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.unfinished > 0 {
		p.idle.Wait()
	}
}

// Close refuses new jobs, finishes the accepted ones and stops the workers.
func (p *Pool) Close() {
	p.mu.Lock()
	first := !p.closed
	p.closed = true
	p.mu.Unlock()
	if first {
		p.Wait()
		close(p.queue)
	}
	p.workers.Wait()
}

// PanicError is a recovered panic.
type PanicError struct {
	Value any
	Stack []byte
}

func (p *PanicError) Error() string { return fmt.Sprintf("panic: %v", p.Value) }

// Recover turns a panic into a *PanicError in err. It must be deferred.
func Recover(err *error) {
	if v := recover(); v != nil {
		*err = &PanicError{v, debug.Stack()}
	}
}
