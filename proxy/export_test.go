package proxy

import (
	"time"

	"github.com/go-chi/chi/v5"
)

// Routes lets a test walk the routes.
func (s *Server) Routes() chi.Routes { return s.newRoutes() }

// SetSettleTime sets how long a change that removes protection waits. Call it before Run.
func (s *Server) SetSettleTime(d time.Duration) { s.settleTime = d }
