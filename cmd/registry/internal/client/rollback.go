package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/rollback"
)

// RollbackOptions are the options of [Client.RollBack].
type RollbackOptions struct {
	// Block soft-deletes the later versions and blocks their schemas.
	Block bool
	// Message is the reason, for the history.
	Message string
	DryRun  bool
}

// RollBack has our registry make a version's schema the latest again, and returns the change.
func (c *Client) RollBack(ctx context.Context, subject string, version int32, o RollbackOptions) (history.Change, error) {
	params := query{"block": ifTrue(o.Block), "message": o.Message, "dryRun": ifTrue(o.DryRun)}
	path := extPath("subjects", subject, "versions", fmt.Sprint(version), "rollback") + params.encode()
	return Send[history.Change](ctx, c, http.MethodPost, path, struct{}{})
}

// Blocks lists our registry's blocks in the subjects that start with a prefix.
func (c *Client) Blocks(ctx context.Context, prefix string) ([]rollback.Block, error) {
	params := query{"subjectPrefix": prefix}
	return Get[[]rollback.Block](ctx, c, extPath("blocks")+params.encode())
}

// Unblock has our registry accept a version's schema again, and lists the blocks that were lifted.
func (c *Client) Unblock(ctx context.Context, subject string, version int32) ([]rollback.Block, error) {
	return Delete[[]rollback.Block](ctx, c, extPath("subjects", subject, "blocks", fmt.Sprint(version)))
}
