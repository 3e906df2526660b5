package tagwright;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.LogManager;
import org.opensearch.common.unit.TimeValue;
import org.opensearch.threadpool.Scheduler;
import org.opensearch.threadpool.ThreadPool;

/**
 * The node's queue of documents that wait for tags, and what becomes of them when the service fails.
 *
 * <p>A failure that costs no time, such as a refused connection, ends only its own batch. One that kept documents
 * waiting starts a pause. In a pause documents pass untagged at once, until the service answers a request of our own.
 */
final class Dispatcher {
    static final int SENDERS = 4;
    private static final int SMALLEST_BATCH = 100;
    private static final int LARGEST_BATCH = 1000;
    private static final int MAX_WAITING = 100_000;
    private static final long QUICK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long RELAPSE_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int LONGEST_PAUSE_SECONDS = 64;

    private final Service service;
    private final ThreadPool threads;
    private final Deque<Order.Item> waiting = new ArrayDeque<>();
    private int senders;
    private int batchSize;
    /** The reason for the pause that is under way, or null. */
    private String paused;
    private int pauseSeconds;
    private long resumedAt = System.nanoTime();
    private long quietUntil = System.nanoTime();

    Dispatcher(Service service, ThreadPool threads) {
        this.service = service;
        this.threads = threads;
    }

    /** Runs `then` once, on any thread, and within the timeout. */
    void submit(Order order, Runnable then) {
        if (order.items.isEmpty()) {
            then.run();
            return;
        }
        TimeValue timeout = service.connection.timeout;
        String index = order.items.get(0).index;
        String refusal;
        synchronized (this) {
            refusal = waiting.size() > MAX_WAITING ? "too many documents are waiting for the service" : paused;
            if (refusal == null) {
                String late = "the service did not answer within tagwright.timeout, " + timeout;
                Scheduler.Cancellable timer = threads.schedule(() -> pause(late, index, order), timeout, ThreadPool.Names.GENERIC);
                order.whenDone(() -> {
                    timer.cancel();
                    then.run();
                });
                waiting.addAll(order.items);
                // Equal shares, since the service tags on several threads and the bulk waits for the last.
                batchSize = Math.max(SMALLEST_BATCH, Math.min(LARGEST_BATCH, -Math.floorDiv(-waiting.size(), SENDERS)));
                for (int i = 0; i < order.items.size() && senders < SENDERS; i += batchSize, senders++) {
                    threads.executor(TagwrightPlugin.NAME).execute(this::send);
                }
                return;
            }
        }
        warn(refusal);
        order.whenDone(then);
        order.abandon(refusal);
    }

    private void send() {
        for (List<Order.Item> batch = next(); !batch.isEmpty(); batch = next()) {
            long started = System.nanoTime();
            try {
                service.tag(batch);
            } catch (Failure failure) {
                // A service that has no job for one index is still of use to the others.
                if (failure.ofService && System.nanoTime() - started > QUICK_NANOS && started - resumedAt() > 0) {
                    pause(failure.getMessage(), batch.get(0).index, null);
                }
                warn(failure.getMessage());
                batch.forEach(item -> item.settle(null, null, failure.getMessage()));
            }
        }
    }

    /** Documents of one index. A sender that gets none has finished. */
    private synchronized List<Order.Item> next() {
        List<Order.Item> batch = new ArrayList<>();
        while (batch.size() < batchSize && !waiting.isEmpty() && (batch.isEmpty() || waiting.peek().index.equals(batch.get(0).index))) {
            batch.add(waiting.poll());
        }
        if (batch.isEmpty()) {
            senders--;
        }
        return batch;
    }

    /** Lets all waiting documents go on untagged, and `late` too. */
    private void pause(String reason, String index, Order late) {
        List<Order.Item> released;
        synchronized (this) {
            if (paused == null) {
                // A service that answers our probe and is then too slow again is tried ever more rarely.
                boolean relapse = System.nanoTime() - resumedAt < RELAPSE_NANOS + service.connection.timeout.nanos();
                pauseSeconds = relapse ? Math.max(1, Math.min(2 * pauseSeconds, LONGEST_PAUSE_SECONDS)) : 1;
                probeAfter(pauseSeconds, index);
            }
            paused = reason;
            released = new ArrayList<>(waiting);
            waiting.clear();
        }
        warn(reason);
        released.forEach(item -> item.settle(null, null, reason));
        if (late != null) {
            late.abandon(reason);
        }
    }

    private void probeAfter(int seconds, String index) {
        TimeValue delay = TimeValue.timeValueSeconds(seconds);
        threads.scheduleUnlessShuttingDown(delay, ThreadPool.Names.GENERIC, () -> probed(service.probe(index), index));
    }

    /** While the pause goes on, its reason is the latest one, so that a person sees what is still to be mended. */
    private synchronized void probed(String problem, String index) {
        paused = problem;
        if (problem != null) {
            probeAfter(1, index);
            return;
        }
        resumedAt = System.nanoTime();
        LogManager.getLogger(Dispatcher.class).info("The service answers again, and documents are tagged.");
    }

    private synchronized long resumedAt() {
        return resumedAt;
    }

    /** At most once a minute, since a busy node would meet the same fault with every write. */
    private synchronized void warn(String problem) {
        if (System.nanoTime() - quietUntil >= 0) {
            quietUntil = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
            LogManager.getLogger(Dispatcher.class).warn("Documents are not tagged: {}", problem);
        }
    }
}
