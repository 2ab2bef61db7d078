add_executable(accuracy accuracy/main.cpp accuracy/methods.cpp accuracy/promises.cpp)
target_link_libraries(accuracy PRIVATE cosen_train)

add_executable(loading loading.cpp)
target_link_libraries(loading PRIVATE cosen_data)

add_executable(one_image one_image.cpp)
target_link_libraries(one_image PRIVATE cosen::cosen)

add_executable(cost_share cost_share.cpp)
target_link_libraries(cost_share PRIVATE cosen::cosen)
