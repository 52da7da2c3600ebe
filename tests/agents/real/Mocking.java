import org.mockito.Mockito;

/** Only Mockito's inline mocks can stand in for a final class. */
public final class Mocking {
    private int value = 3;

    int get() { return value; }

    public static void main(String[] arguments) {
        Mocking real = new Mocking();
        long sum = 0;
        for (int i = 0; i < 5_000_000; i++) {
            sum += real.get();
        }
        Mocking mock = Mockito.mock(Mocking.class);
        Mockito.when(mock.get()).thenReturn(42);
        System.out.println(sum + " " + real.get() + " " + mock.get());
        Mockito.verify(mock).get();
    }
}
