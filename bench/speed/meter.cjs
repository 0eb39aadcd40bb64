// Preloaded into a measured process, which then answers any message with what all its threads have used.
const { existsSync, readFileSync } = require('node:fs');

const STATUS = '/proc/self/status';

/** On Linux, `maxRSS` is at least the size that the parent had when it started this process. */
const peakKilobytes = () =>
  existsSync(STATUS)
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'latin1'))[1])
    : process.resourceUsage().maxRSS;

if (process.send) {
  process.on('message', () => {
    const { user, system } = process.cpuUsage();
    process.send({
      cpuMicros: user + system,
      rssBytes: process.memoryUsage.rss(),
      peakBytes: peakKilobytes() * 1024,
    });
  });
  process.on('disconnect', () => process.exit());
}
