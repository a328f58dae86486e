package ext

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"github.com/schemaregistry/schema-registry/internal/node/backup"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

const backupMediaType = "application/octet-stream"

func (a *API) backupRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/ext/v1/backup", "Download a backup", transport.Plain(a.serveBackup)).Streaming(backupMediaType),
	}
}

// serveBackup writes a backup to a temporary file and then sends that, so that a
// slow client does not keep a transaction open.
func (a *API) serveBackup(r *transport.Request) (transport.NoContent, error) {
	if err := r.Caller().Require(registry.Admin, registry.Everywhere); err != nil {
		return transport.NoContent{}, err
	}
	response := r.Response()
	// HEAD takes no backup, or the metrics would report one that nobody has.
	if r.HTTP().Method == http.MethodHead {
		response.Header().Set("Content-Type", backupMediaType)
		response.WriteHeader(http.StatusOK)
		return transport.NoContent{}, nil
	}
	send := func(about storage.Summary, size int64, content io.Reader) error {
		header := response.Header()
		header.Set("Content-Type", backupMediaType)
		header.Set("Content-Length", strconv.FormatInt(size, 10))
		header.Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", backup.Name(about.ID, about.Time)))
		header.Set("Cache-Control", "no-store")
		response.WriteHeader(http.StatusOK)
		_, err := io.Copy(response, content)
		return err
	}
	// The data folder comes last, because filling its disk would stop writes.
	dirs := []string{os.TempDir(), a.DataDir}
	return transport.NoContent{}, a.Backups.Spool(r.Context(), dirs, send)
}
