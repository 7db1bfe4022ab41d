package proxy

import "github.com/sluice-proxy/sluice/internal/telemetry"

func (s *Server) observe(r *telemetry.Record) { telemetry.Log(s.log, r) }
