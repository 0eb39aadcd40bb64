import type { Server } from 'node:http';
import type { Settings } from '../config/settings.ts';
import type { Sink } from '../core/events.ts';
import { createProbes, type UpstreamStatuses } from '../upstream/probe.ts';
import { UpstreamServers } from '../upstream/upstream-server.ts';
import { AccessControl } from './access-control.ts';
import { Gateway, type SharedServices } from './gateway.ts';
import { MemoryBudget } from './memory-budget.ts';
import { OpenRequests } from './open-requests.ts';

/** What serves the requests that began under one version of the settings. */
interface Version {
  gateway: Gateway;
  access: AccessControl;
  servers: UpstreamServers;
  probeUpstreams(): Promise<UpstreamStatuses>;
  requests: number;
}

/** Keeps a gateway for the current settings, and each earlier one until its last request has ended. */
export class Gateways {
  readonly openRequests = new OpenRequests();
  readonly #shared: SharedServices;
  readonly #listener: Server;
  readonly #versions = new Set<Version>();
  #current: Version;

  constructor(settings: Settings, listener: Server, sink: Sink, keepAliveMs?: number) {
    const budget = new MemoryBudget(settings.maxInFlightMegabytes);
    this.#shared = { openRequests: this.openRequests, budget, sink, keepAliveMs };
    this.#listener = listener;
    this.#current = this.#create(settings);
  }

  /** New requests get these settings, and open ones keep theirs. If this throws, nothing has changed. */
  reconfigure(settings: Settings): void {
    const previous = this.#current;
    this.#current = this.#create(settings);
    this.#shared.budget.resize(settings.maxInFlightMegabytes);
    this.#closeIfUnused(previous);
  }

  async handle(...request: Parameters<Gateway['handle']>): Promise<void> {
    const version = this.#current;
    version.requests++;
    await version.gateway.handle(...request);
    version.requests--;
    this.#closeIfUnused(version);
  }

  get access(): AccessControl {
    return this.#current.access;
  }

  probeUpstreams(): Promise<UpstreamStatuses> {
    return this.#current.probeUpstreams();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#versions].map(({ servers }) => servers.close()));
  }

  #create(settings: Settings): Version {
    const servers = new UpstreamServers();
    const access = new AccessControl(settings, this.#listener);
    const gateway = new Gateway(settings, access, servers, this.#shared);
    const version = { gateway, access, servers, probeUpstreams: createProbes(settings, servers), requests: 0 };
    this.#versions.add(version);
    return version;
  }

  #closeIfUnused(version: Version): void {
    if (version === this.#current || version.requests > 0) return;
    this.#versions.delete(version);
    void version.servers.close();
  }
}
