import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { bucketOf } from '../../store/buckets.ts';
import type { Overview } from '../../store/overview.ts';
import { percent, share } from '../../util/statistics.ts';
import { formatCount } from '../../util/text/plural.ts';
import { localTime } from '../read-date.ts';

const HEIGHT = 170;
const FEWEST_BUCKETS = 20;
/** If a period has more buckets than this, only those that had requests are drawn. */
const MOST_BUCKETS = 1000;
const DARK = matchMedia('(prefers-color-scheme: dark)');

/** Empty buckets may be added before the first only if no earlier request was filtered out. */
function columnsOf({ series, span, since, until }: Overview, hasStart: boolean): uPlot.AlignedData {
  const start = hasStart ? since : Math.min(since, until - FEWEST_BUCKETS * span);
  const length = (until - start) / span;
  const counted = new Map(series.map((counts) => [counts.bucket, counts]));
  const buckets =
    length > MOST_BUCKETS ? [...counted.keys()] : Array.from({ length }, (_, index) => start + index * span);
  const rates = buckets.map((bucket) => share(counted.get(bucket)?.faulty ?? 0, counted.get(bucket)?.replies ?? 0));
  return [buckets, rates.map((rate) => rate?.of ?? null), rates.map((rate) => rate?.rate ?? null)];
}

function optionsFor(box: HTMLElement, span: number, onSelect: (from: number, to: number) => void): uPlot.Options {
  const style = getComputedStyle(box);
  const color = (name: string) => () => style.getPropertyValue(name);
  const axis = {
    stroke: color('--muted'),
    font: `12px ${style.fontFamily}`,
    ticks: { show: false },
    grid: { show: false },
  };
  const orDash = (format: (value: number) => string) => (_: uPlot, value: number | null) =>
    value === null ? '–' : format(value);
  const tick = (time: number, step: number) => {
    const text = localTime(time);
    return step >= 86_400_000 || text.endsWith('00:00:00') ? text.slice(5, 10) : text.slice(11, 16);
  };
  return {
    width: box.clientWidth,
    height: HEIGHT,
    ms: 1,
    padding: [10, 0, 0, 0],
    cursor: { y: false, drag: { setScale: false } },
    scales: {
      x: { range: (_, least, most) => [least - span / 2, most + span / 2] },
      replies: { range: (_, __, most) => [0, Math.max(4, most * 1.15)] },
      rate: { range: (_, __, most) => [0, Math.min(1, Math.max(0.05, most * 1.15))] },
    },
    axes: [
      { ...axis, size: 28, space: 80, values: (_, times, __, ___, step) => times.map((time) => tick(time, step)) },
      {
        ...axis,
        scale: 'rate',
        size: 48,
        grid: { stroke: color('--line'), width: 1 },
        values: (_, rates) => rates.map((rate) => percent(rate).replace('.0', '')),
      },
      {
        ...axis,
        scale: 'replies',
        side: 1,
        size: 52,
        values: (_, counts) => counts.map((count) => (count % 1 ? '' : formatCount(count))),
      },
    ],
    series: [
      { label: 'From', value: orDash((time) => localTime(time).slice(0, 16)) },
      {
        label: 'Replies',
        scale: 'replies',
        fill: color('--volume'),
        width: 0,
        paths: uPlot.paths.bars?.({ size: [0.75, 40] }),
        points: { show: false },
        value: orDash(formatCount),
      },
      {
        label: 'With a fault',
        scale: 'rate',
        stroke: color('--bad'),
        width: 2,
        points: { show: true, size: 5, fill: color('--bad') },
        value: orDash(percent),
      },
    ],
    hooks: {
      setSelect: [
        (plot) => {
          const { left, width } = plot.select;
          const bucketAt = (x: number) => bucketOf(plot.posToVal(x, 'x') + span / 2, span);
          plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          if (width > 4) onSelect(bucketAt(left), bucketAt(left + width) + span);
        },
      ],
    },
  };
}

interface Props {
  overview: Overview;
  /** The filter has a `since`. */
  hasStart: boolean;
  onSelect(from: number, to: number): void;
}

/** The fault rate as a line, over bars of the replies behind it. Dragging across it selects a period. */
export function Chart({ overview, hasStart, onSelect }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const select = useRef(onSelect);
  select.current = onSelect;

  useEffect(() => {
    const element = box.current as HTMLElement;
    const drawn = new uPlot(
      optionsFor(element, overview.span, (from, to) => select.current(from, to)),
      [[], [], []],
      element,
    );
    const resized = new ResizeObserver(() => drawn.setSize({ width: element.clientWidth, height: HEIGHT }));
    const repaint = () => drawn.redraw();
    plot.current = drawn;
    resized.observe(element);
    DARK.addEventListener('change', repaint);
    return () => {
      DARK.removeEventListener('change', repaint);
      resized.disconnect();
      drawn.destroy();
    };
  }, [overview.span]);

  const columns = columnsOf(overview, hasStart);
  useEffect(() => plot.current?.setData(columns), [overview]);

  const highest = Math.max(0, ...overview.series.map(({ faulty, replies }) => share(faulty, replies)?.rate ?? 0));
  return (
    <div
      class="chart"
      ref={box}
      role="img"
      aria-label={`The fault rate from ${localTime(columns[0][0] ?? overview.since).slice(0, 16)}. Its highest is ${percent(highest)}.`}
    />
  );
}
