package transport

import (
	"context"
	"net/http"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
)

// A small request can ask for a large answer, which takes memory twice. This file bounds
// both times: a bulky route makes only a few answers at once, and a large answer needs
// room until its client has read it. A [List] is made and sent a piece at a time.

const (
	// bulkyTurns is how many answers one bulky route makes at once.
	bulkyTurns = 4
	// roomPatience is how long an answer waits for room before its request is refused.
	roomPatience = 10 * time.Second
)

var errNoRoom = errcode.TooManyRequests.Errorf(
	"The limit on large answers that are being sent at a time has been reached, and nothing was done. " +
		"Try again shortly, or ask for less.")

// Bulky is for a route that only reads, and whose answer grows with the registry or with
// a schema. Its requests take turns.
func (route Route) Bulky() Route {
	route.turns = make(chan struct{}, bulkyTurns)
	serve := route.serve
	route.serve = func(r *Request) ([]byte, error) {
		return r.inTurn(func() ([]byte, error) { return serve(r) })
	}
	return route
}

// inTurn makes an answer, or a piece of one, in a turn of a bulky route.
func (r *Request) inTurn(produce func() ([]byte, error)) ([]byte, error) {
	select {
	case r.route.turns <- struct{}{}:
		defer func() { <-r.route.turns }()
		return produce()
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

// Idle lets the other requests of a bulky route have this one's turn while it waits.
func (r *Request) Idle(wait func()) {
	<-r.route.turns
	defer func() { r.route.turns <- struct{}{} }()
	wait()
}

// sendLarge sends an answer that is over [admission.SmallAnswer].
func (router *Router) sendLarge(r *Request, contentType string, answer []byte) error {
	pool := router.room.Whole(len(answer))
	room, free := pool.TryReserve(len(answer))
	defer func() { room.Release() }()
	switch {
	case free:
	case r.route.Method == http.MethodGet:
		// The answer is dropped for the time of the wait, and then made again.
		var err error
		room, err = router.awaitRoom(r, pool, len(answer))
		if err != nil {
			return err
		}
		answer, err = router.answerAsNode(r)
		if err != nil {
			return err
		}
	case r.route.turns != nil:
		return errNoRoom // Its body is gone, so it cannot be made again.
	default:
		// The request may have written, and its client has to learn the outcome.
	}
	return send(r.echo, r.route.Status, contentType, answer)
}

// awaitRoom waits until there is room for an answer or a piece of one. Once a part has
// been sent it is too late to refuse, so it then waits for as long as the client does.
func (t *Transport) awaitRoom(r *Request, pool admission.Pool, size int) (admission.Room, error) {
	if r.echo.Response().Committed {
		return pool.Reserve(r.Context(), size)
	}
	ctx, cancel := context.WithTimeout(r.Context(), min(roomPatience, t.config.ClientTimeout))
	defer cancel()
	room, err := pool.Reserve(ctx, size)
	if err != nil && r.Context().Err() == nil {
		return room, errNoRoom
	}
	return room, err
}
