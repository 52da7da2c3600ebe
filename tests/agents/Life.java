public class Life {
    static class OnWorker {}

    static class Worker extends Thread {
        Worker() {
            super("worker");
        }

        @Override
        public void run() {
            new OnWorker();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread worker = new Worker();
        worker.start();
        worker.join();
        if (arguments.length > 0) {
            System.exit(0);
        }
    }
}
